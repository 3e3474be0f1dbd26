"""The loop: take steps while they lower the objective."""

import logging
from collections.abc import Callable
from typing import Protocol, TypeVar

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._neo.assignment import Ceiling, Prices, select

logger = logging.getLogger("nx_neo")


class Clustering(Protocol):
    """Memberships with their cluster means, in whatever form a geometry keeps those."""

    @property
    def memberships(self) -> Memberships:
        """The pairs."""

    @property
    def objective(self) -> float:
        """The NEO-K-Means objective."""

    def prices(self) -> Prices:
        """Price every pair at the point's weight times its squared distance to the mean."""


State = TypeVar("State", bound=Clustering)


def descend(state: State, step: Callable[[State], State], stopping: Stopping) -> Fit[State]:
    """Repeat a step until it stalls.

    `state` keeps the budgets, and so must every step. One that does not lower the objective is
    discarded, so no kernel can make the loop cycle.
    """
    history = [state.objective]
    while (candidate := step(state)).objective < state.objective:
        enough = state.objective - candidate.objective >= stopping.tol * abs(state.objective)
        state = candidate
        history.append(state.objective)
        logger.debug("iteration %d: objective %.10g", len(history) - 1, state.objective)
        if len(history) > stopping.max_iter:
            return Fit(state, history, converged=False)
        if not enough:
            break
    return Fit(state, history, converged=True)


def iterate(
    fit: Callable[[Memberships], State],
    start: Memberships | Prices,
    budget: Budget,
    stopping: Stopping,
    workers: Workers,
) -> Fit[State]:
    """Run unguarded NEO-K-Means from given clusters, or from the prices of given centres."""
    ceiling = Ceiling()

    def assign(prices: Prices) -> State:
        return fit(select(prices, budget, workers, ceiling))

    if isinstance(start, Prices):
        first = assign(start)
    else:
        first = fit(start.resized(budget.k))
        if not budget.kept_by(first.memberships):
            first = assign(first.prices())
    return descend(first, lambda state: assign(state.prices()), stopping)
