"""The projected solver: an augmented Lagrangian in which only the budgets are penalised.

u stays non-negative and of the right norm, by a clip and a rescale after each step. The penalty is
the squared distance from f to the set that the budgets allow, with one multiplier a point.
"""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.typing import Floats
from nx_neo._sdp._counts import AllowedCounts
from nx_neo._sdp.problem import Problem

# These numbers set only how fast the solver descends. Its tests check the optima that it reaches.
_MOMENTUM = 0.8  # the share of the last step that is repeated
# In units of the spread of prices. A softer penalty strays from the start, and a firmer one stays.
_FIRST_PENALTY = 0.25
# The step length, and its factors after a step that goes down and after one that does not.
_FIRST_STRIDE, _LONGER, _SHORTER = 0.5, 1.1, 0.7
_TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True)
class Point:
    """A value of u, with all that depends on it and not on the multipliers."""

    u: Floats
    product: Floats
    t: Floats
    f: Floats
    trace: float


@dataclass(frozen=True)
class Slope:
    """The augmented Lagrangian at a point, with its gradient in the weighted norm."""

    value: float
    gradient: Floats
    radial: Floats
    excess: Floats


class ProjectedSolver:
    """Descends from the u of a clustering, towards `total` memberships on `covered` points.

    The relaxation asks that the squared norms of the columns add up to k. With `unit_columns` each
    is 1, as in every clustering, so that no cluster can fade away in favour of a better one.
    """

    def __init__(
        self, problem: Problem, u: Floats, total: float, covered: float, *, unit_columns: bool
    ) -> None:
        self.problem, self.unit_columns = problem, unit_columns
        self.allowed = AllowedCounts(problem.weights, problem.k, total, covered)
        self.point = self.at(u)
        self.previous = u
        marginal, self.scale = problem.price_level(u, self.point.product)
        # Σf is fixed, so this moves no optimum; it spares the multipliers from finding the level.
        self.costs = problem.diagonal - marginal
        self.costs_by_weight = self.costs / problem.weights
        self.penalty = _FIRST_PENALTY * self.scale
        self.multipliers = np.zeros(problem.n)  # over the penalty, so in the units of f
        self.stride = _FIRST_STRIDE
        self.slope = self.slope_at(self.point)

    def at(self, u: Floats) -> Point:
        """Rescale `u` in place to the right norm, and evaluate it."""
        columns = self.problem.columns
        squares = self._pooled(columns.inner(u, u))
        t, f = columns.rescale(u, 1 / np.sqrt(squares + _TINY), self.problem.n)
        product = self.problem.multiply(u)
        return Point(u, product, t, f, float(columns.inner(u, product).sum()))

    def slope_at(self, point: Point) -> Slope:
        """Evaluate the augmented Lagrangian."""
        excess, squared = self.allowed.excess(point.f + self.multipliers)
        # Unlike a BLAS dot product, einsum adds in an order that no thread count changes.
        value = np.einsum("i,i", point.f, self.costs) - point.trace + self.penalty / 2 * squared
        pull = self.costs_by_weight + self.penalty * excess
        gradient, radial = self.problem.columns.gradient(point.u, point.product, point.t, pull)
        return Slope(float(value), gradient, self._pooled(radial), excess)

    def descend(self, steps: int, tol: float) -> bool:
        """Try up to `steps` steps with momentum, and keep those that go down.

        Return True once two in a row change the value by less than `tol` spreads of price a point.
        """
        idle = 0
        for _ in range(steps):
            point, slope = self.point, self.slope
            # Along a column, the penalty's curvature grows with the cluster's volume. The
            # objective's does not, and is about that of the first penalty at the mean volume.
            volumes = point.t * point.t
            curvatures = self.penalty * volumes + _FIRST_PENALTY * self.scale * volumes.mean()
            strides = self.stride / (curvatures + _TINY)
            u = self.problem.columns.move(
                point.u, self.previous, slope.gradient, slope.radial, strides, _MOMENTUM
            )
            self.previous = point.u
            moved = self.at(u)
            there = self.slope_at(moved)
            fall = slope.value - there.value
            if fall > 0:
                self.point, self.slope = moved, there
            self.stride *= _LONGER if fall > 0 else _SHORTER
            idle = idle + 1 if abs(fall) <= tol * self.scale * self.problem.n else 0
            if idle == 2:
                return True
        return False

    def gap(self) -> float:
        """Return how far the next update moves a multiplier, which bounds the violation in f."""
        return float(np.abs(self.slope.excess - self.multipliers).max())

    def tighten(self, growth: float) -> None:
        """Update the multipliers, and multiply the penalty by `growth`."""
        self.multipliers = self.slope.excess / growth
        self.penalty *= growth
        self.stride = max(self.stride, _FIRST_STRIDE / 10)  # a stall shortens it without end
        self.slope = self.slope_at(self.point)

    def _pooled(self, by_column: Floats) -> Floats:
        return by_column if self.unit_columns else np.full_like(by_column, by_column.mean())
