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
from nx_neo._model._expectation import fill_expectation
from nx_neo._model.model import Model


@dataclass(frozen=True, eq=False)
class Expectation:
    """A model, and the sums over its edges that the objective needs."""

    model: Model
    odds: NDArray[np.float32]  # by entry: of communities against the background
    log_odds: Floats  # by node: Σ log(1 + odds)
    linked_leak: Floats  # by node: its neighbours' stubs · leak
    heavy: Floats  # by node: the heaviness of the edges that communities made
    ends: Floats  # by membership: the node's edges that the community made
    linked: Floats  # by membership: the stubs of the node's neighbours in the community

    @classmethod
    def of(cls, model: Model, workers: Workers) -> Self:
        """Make one pass over the edges."""
        graph = model.network.graph
        by_node, by_pair = np.empty((3, graph.n)), np.empty((2, model.memberships.total))
        sums = cls(model, np.empty(len(graph.indices), np.float32), *by_node, *by_pair)
        task = partial(fill_expectation, model, model.table, sums)
        workers.map(task, workers.few_blocks(graph.indptr))
        return sums

    @cached_property
    def exposure(self) -> Floats:
        """By community, Σ stubs · stubs over its pairs, with linked pairs counted half."""
        model = self.model
        stubs = model.stubs[model.memberships.points]
        return (model.mass**2 - model.by_community(stubs * (stubs + self.linked / 2))) / 2

    @cached_property
    def background_exposure(self) -> Floats:
        """The same for each region's background."""
        model = self.model
        stubs = model.stubs * model.node_leak
        own = model.network.by_region(stubs * (stubs + self.linked_leak / 2))
        return (model.leak_mass**2 - own) / 2

    @cached_property
    def inner(self) -> Floats:
        """The edge ends that each community made."""
        return self.model.by_community(self.ends)

    @cached_property
    def typical(self) -> Floats:
        """By region, the share of its communities' stubs that stay inside."""
        model = self.model
        inner = model.over_communities(np.minimum(self.inner, model.mass))
        return (inner + 1) / (model.over_communities(model.mass) + 2)

    @cached_property
    def log_likelihood(self) -> Floats:
        """By region, up to a constant."""
        model, network = self.model, self.model.network
        dilution = np.log(np.maximum(model.memberships.counts, 1))
        by_node = network.degree * (np.log(model.node_leak) - dilution) + self.log_odds / 2
        edges = network.by_region(by_node) + network.volume / 2 * np.log(model.background)
        weights = (network.grade_counts * np.log(model.weight_odds[0])).sum(axis=1) / 2
        expected = model.over_communities(model.rate * self.exposure)
        return np.asarray(edges + weights - expected - model.background * self.background_exposure)

    @cached_property
    def objective(self) -> Floats:
        """By region, up to a constant."""
        return self.log_likelihood + log_prior(self.model)


def log_prior(model: Model) -> Floats:
    """Return the log-probability of each region's memberships, up to a constant."""
    network, cover, k = model.network, model.memberships, model.region_k
    counts = sum_by(network.class_region, gammaln(model.peers), network.regions)
    orders = np.cumsum(network.log_count)[cover.counts]
    charges = model.charge * network.log_count[cover.counts] + model.homeless * (cover.counts == 0)
    sizes = model.over_communities(gammaln(cover.sizes + 1))
    urn = np.maximum(k, 1)
    urn = gammaln(urn + 1) + gammaln(urn) - gammaln(model.region_memberships + urn)
    nodes = network.by_region(orders - charges)
    return np.asarray(counts + nodes + sizes + urn - network.community_cost * k)


def refit(sums: Expectation) -> Model:
    """Take the M step: each rate is its edges over its exposure.

    A community's share of stubs that stay inside is first drawn towards its region's. Shared
    members keep a least leak, or one more community of everyone could replace the background.
    """
    model, network, prior = sums.model, sums.model.network, settings.PRIOR_STUBS
    cohesion = np.minimum(sums.inner, model.mass) + prior * sums.typical[model.home]
    cover = model.memberships
    shared = model.by_community((cover.counts > 1)[cover.points]) / np.maximum(cover.sizes, 1)
    cohesion = np.minimum(cohesion / (model.mass + prior), 1 - settings.LEAST_LEAK * shared)
    rate = cohesion * model.mass / 2 / np.where(model.memberships.sizes > 1, sums.exposure, np.inf)
    model = replace(model, rate=rate, leak=1 - cohesion)
    inside = model.over_communities(sums.inner)
    outside = np.maximum(network.volume - inside, 0) + 1
    exposure = np.maximum(sums.background_exposure, 0.5)
    exposure *= ((model.leak_mass + 1e-9) / (sums.model.leak_mass + 1e-9)) ** 2
    # Heaviness has a variance of 1 at most, so the gap between two means is the tilt between them.
    heavy, total = network.by_region(sums.heavy), network.grade_counts @ network.heaviness
    gap = np.maximum(heavy / (inside + prior) - (total - heavy) / (outside + prior), 0)
    tilt = gap * np.array([-inside, outside]) / (inside + outside)
    return replace(model, background=outside / 2 / exposure, tilt=tilt)


def fitted(model: Model, workers: Workers) -> Expectation:
    """Drop the communities that are too small to hold an edge, and refit the parameters."""
    model = model.keeping(model.memberships.sizes > 1)
    return Expectation.of(refit(Expectation.of(model, workers)), workers)


def without_communities(null: Expectation) -> Floats:
    """Return the objective of each region as one community, which has nothing to state."""
    network = null.model.network
    whole = Memberships.from_labels(
        np.where(network.degree > 0, network.region, -1), network.regions
    )
    prior = log_prior(replace(null.model, memberships=whole.keeping(whole.sizes > 0)))
    return null.log_likelihood + prior + network.community_cost
