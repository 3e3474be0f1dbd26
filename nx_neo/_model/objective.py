"""The one objective: the log-probability of a region's edges and memberships.

A node of degree d in m communities gives each d/m *stubs*; an outlier keeps all d. A node's *leak*
is the sum of its communities' leaks, or 1. Two nodes of a region are linked at the rate

    λ = stubs · stubs · (background · leak · leak + Σ rate over the communities of both)

so with probability 1 − exp(−λ). An edge adds log λ − λ/2, which is just below the log of that, and
any other pair −λ. A weight scales the two parts of its edge's λ by its odds in each.

The prior draws each node's m from an urn for its class of degree, and then its communities from an
urn of the region's. Both are integrated out. Each community pays for stating its two parameters.

_choice.pxd has the gain of a node's move, and _community_moves.pyx that of a community's.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._model import settings
from nx_neo._model._expectation import add_up, divide_edges
from nx_neo._model._tables import node_priors
from nx_neo._model.model import Model


@dataclass(frozen=True, eq=False)
class Totals:
    """A model, and the sums over its edges that fitting its parameters needs."""

    model: Model
    inner: Floats  # by community: the edge ends that it made
    exposure: Floats  # by community: Σ stubs · stubs over its pairs, with linked ones counted half
    background_exposure: Floats  # by region: the same
    heavy: Floats  # by region: the heaviness of the edge ends that communities made

    @cached_property
    def typical(self) -> Floats:
        """By region, the share of its communities' stubs that stay inside."""
        model = self.model
        inner = model.over_communities(np.minimum(self.inner, model.mass))
        return (inner + 1) / (model.over_communities(model.mass) + 2)


@dataclass(frozen=True, eq=False)
class Expectation(Totals):
    """Also the sums that the objective and the gains of communities need."""

    log_rates: Floats  # by region: the part of its edges' log-rates that differs between edges
    odds: NDArray[np.float32]  # by entry: of communities against the background
    linked_leak: Floats  # by node: its neighbours' stubs · leak
    log_odds: Floats  # by node: Σ log(1 + odds)
    ends: Floats  # by membership: the node's edges that the community made
    linked: Floats  # by membership: the stubs of the node's neighbours in the community

    @classmethod
    def of(cls, model: Model, workers: Workers) -> Self:
        """Make one pass over the edges."""
        odds = np.zeros(len(model.network.graph.indices), np.float32)
        totals, log_rates, by_node, by_pair = _divide_edges(model, odds, workers)
        return cls(model, *totals, log_rates, odds, by_node[0], by_node[2], *by_pair)

    @cached_property
    def log_likelihood(self) -> Floats:
        """By region, up to a constant."""
        model, network = self.model, self.model.network
        edges = self.log_rates + network.volume / 2 * np.log(model.background)
        weights = (network.grade_counts * np.log(model.weight_odds[0])).sum(axis=1) / 2
        expected = model.over_communities(model.rate * self.exposure)
        return np.asarray(edges + weights - expected - model.background * self.background_exposure)

    @cached_property
    def objective(self) -> Floats:
        """By region, up to a constant."""
        return self.log_likelihood + log_prior(self.model)


def _divide_edges(
    model: Model, odds: NDArray[np.float32] | None, workers: Workers
) -> tuple[tuple[Floats, Floats, Floats, Floats], Floats, Floats, Floats]:
    """Return the sums of `Totals`, the log-rates, and the rows by node and by membership."""
    graph, _ = model.network.graph, model.table  # once, not in each thread
    by_node = np.empty((2 if odds is None else 4, graph.n))
    by_pair = np.empty((2, model.memberships.total))
    task = partial(divide_edges, model, by_node, by_pair, odds)
    workers.map(task, workers.few_blocks(graph.indptr))
    (own, inner), (leaked, heavy, log_rates) = add_up(model, by_node, by_pair)
    exposures = (model.mass**2 - own) / 2, (model.leak_mass**2 - leaked) / 2
    return (inner, *exposures, heavy), log_rates, by_node, by_pair


def log_prior(model: Model) -> Floats:
    """Return the log-probability of each region's memberships, up to a constant."""
    network, k = model.network, model.region_k
    counts = sum_by(network.class_region, gammaln(model.census.peers), network.regions)
    sizes = model.over_communities(gammaln(model.memberships.sizes + 1))
    urn = np.maximum(k, 1)
    urn = gammaln(urn + 1) + gammaln(urn) - gammaln(model.region_memberships + urn)
    return np.asarray(counts + node_priors(model) + sizes + urn - network.community_cost * k)


def refit(model: Model, workers: Workers) -> Model:
    """Take a step of EM: each rate is its edges over its exposure.

    A community's share of stubs that stay inside is first drawn towards its region's. Shared
    members keep a least leak, or one more community of everyone could replace the background.
    """
    sums = Totals(model, *_divide_edges(model, None, workers)[0])
    network, sizes, prior = model.network, model.memberships.sizes, settings.PRIOR_STUBS
    cohesion = np.minimum(sums.inner, model.mass) + prior * sums.typical[model.home]
    shared = model.census.shared / np.maximum(sizes, 1)
    cohesion = np.minimum(cohesion / (model.mass + prior), 1 - settings.LEAST_LEAK * shared)
    rate = cohesion * model.mass / 2 / np.where(sizes > 1, sums.exposure, np.inf)
    inside = model.over_communities(sums.inner)
    outside = np.maximum(network.volume - inside, 0) + 1
    exposure = np.maximum(sums.background_exposure, 0.5)
    exposure *= ((model.leaked(1 - cohesion) + 1e-9) / (model.leak_mass + 1e-9)) ** 2
    # Heaviness has a variance of 1 at most, so the gap between two means is the tilt between them.
    light = network.grade_counts @ network.heaviness - sums.heavy
    gap = np.maximum(sums.heavy / (inside + prior) - light / (outside + prior), 0)
    tilt = gap * np.array([-inside, outside]) / (inside + outside)
    return replace(
        model, rate=rate, leak=1 - cohesion, background=outside / 2 / exposure, tilt=tilt
    )


def fitted(model: Model, workers: Workers) -> Expectation:
    """Drop the communities that are too small to hold an edge, and refit the parameters."""
    return Expectation.of(refit(model.keeping(model.memberships.sizes > 1), workers), workers)


def without_communities(null: Expectation) -> Floats:
    """Return the objective of each region as one community, which has nothing to state."""
    network = null.model.network
    whole = Memberships.from_labels(
        np.where(network.degree > 0, network.region, -1), network.regions
    )
    prior = log_prior(replace(null.model, memberships=whole.keeping(whole.sizes > 0)))
    return null.log_likelihood + prior + network.community_cost
