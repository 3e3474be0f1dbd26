"""The model: a cover, and the likelihood and prior that it has.

Node i has degree d and m communities, and gives each d/m of its edge ends: its *stubs*. A
community's *mass* is the stubs it gets, and its *cohesion* the share of them that stays inside.
The rest is background. A node's *leak* is Σ (1 − cohesion) over its communities, or 1 if it has
none. Edges are Poisson, at the rate

    stubs_i · stubs_j · (leak_i·leak_j / background  +  lift · Σ cohesion/mass)

with the sum over the communities of both. `lift` is how much likelier the edge's weight class is
inside a community than outside. A node's prior is P(m)·m!·Π size/Σsize over its communities.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from scipy.special import gammaln, xlogy

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._model import constants
from nx_neo._model._shares import fill_shares
from nx_neo._model.edges import Edges

Singles: TypeAlias = NDArray[np.float32]


class Prior(NamedTuple):
    """What one search assumes beyond the constants."""

    resolution: float = 1.0
    fewest: int = 0  # communities
    smallest: int = 0  # nodes that a community keeps, so that a sweep cannot end it by chance
    overlap_cost: float = 0.0
    disjoint: bool = False


class Division(NamedTuple):
    """The background's share of each edge, with its moments by node and its sums by class."""

    shares: Singles
    moments: Floats
    by_mark: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """A cover of `edges`, and how many of a node's edges each of its memberships `explained`.

    `doubt` is the number of changes that each node is expected to make when next visited.
    """

    edges: Edges
    memberships: Memberships
    explained: Floats
    lift: Floats
    prior: Prior
    doubt: Singles

    @classmethod
    def of(cls, edges: Edges, cover: Memberships, prior: Prior) -> Self:
        """Return a model of a bare cover, as if its communities kept all their stubs."""
        stubs = (edges.degree / np.maximum(cover.counts, 1))[cover.points]
        return cls(edges, cover, stubs, np.ones(len(edges.ranks)), prior, np.ones(edges.n, "f4"))

    @property
    def k(self) -> int:
        """The number of communities."""
        return self.memberships.k

    @property
    def leniency(self) -> float:
        """What the likelihood weighs against the prior: more for few nodes or a high resolution."""
        few = 1 + (constants.FEW_NODES / self.edges.n) ** 2
        return few * math.pow(max(self.prior.resolution, 1), 0.25)

    @property
    def weight(self) -> float:
        """The same for one node, raised by what Poisson rates lose in a dense graph."""
        return min(self.leniency, constants.MOST_WEIGHT) / self.edges.sparsity

    @cached_property
    def stubs(self) -> Floats:
        """By node."""
        return self.edges.degree / np.maximum(self.memberships.counts, 1)

    @cached_property
    def mass(self) -> Floats:
        """By community."""
        return sum_by(self.memberships.clusters, self.stubs[self.memberships.points], self.k)

    @cached_property
    def inner(self) -> Floats:
        """The edge ends that each community explains."""
        return sum_by(self.memberships.clusters, self.explained, self.k)

    @cached_property
    def typical(self) -> float:
        """The cohesion of all communities together."""
        return float(self.inner.sum() + 1) / float(self.mass.sum() + 2)

    @cached_property
    def cohesion(self) -> Floats:
        """By community, drawn towards the typical one."""
        pseudo, mass = constants.PRIOR_MASS, self.mass
        share = (self.inner + pseudo * self.typical) / (mass + pseudo)
        return np.minimum(share, np.minimum(constants.MOST_COHESION, (mass + 1) / (mass + 2)))

    @cached_property
    def rate(self) -> Floats:
        """Cohesion over mass."""
        return self.cohesion / np.maximum(self.mass, 1)

    @cached_property
    def leak(self) -> Floats:
        """By node."""
        cover = self.memberships
        leak = sum_by(cover.points, (1 - self.cohesion)[cover.clusters], cover.n)
        leak[cover.counts == 0] = 1
        return leak

    @cached_property
    def background(self) -> float:
        """The edge ends that no community keeps."""
        return max(len(self.edges.indices) - float((self.cohesion * self.mass).sum()), 1.0)

    @cached_property
    def log_count(self) -> Floats:
        """Log m, and 0 for none, up to the most memberships that one sweep can give a node."""
        return np.log(np.maximum(np.arange(2 * self.memberships.counts.max() + 16), 1))

    @cached_property
    def log_prior(self) -> Floats:
        """log(P(m)·m!), with P the smoothed histogram of the cover."""
        m = np.arange(len(self.log_count))
        base = np.where(m, np.exp(-2.5 * self.log_count), constants.PRIOR_OUTLIERS)
        nodes = np.bincount(self.memberships.counts, minlength=len(m))
        smoothed = nodes + constants.PRIOR_NODES * base / base.sum()
        log_p = np.log(smoothed / smoothed.sum())
        log_p[0] = max(log_p[0], np.log(constants.LEAST_OUTLIERS))
        slope = np.log(constants.TAIL_RATIO) * m[2:]
        tail = np.maximum.accumulate(log_p[2:] - slope) + slope + np.log(constants.TAIL_SHARE)
        log_p[2:] = np.maximum(log_p[2:], tail)
        return np.asarray(log_p + gammaln(m + 1))

    @cached_property
    def dilution(self) -> Floats:
        """By node, what log m is multiplied by: the degree, and the cost of overlap.

        A hub pays as a node of a few mean degrees, since hubs do bridge.
        """
        degree = self.edges.degree
        charged = np.minimum(degree, constants.HUB_DEGREE * degree.mean())
        return np.asarray(degree + self.prior.overlap_cost * charged)

    @property
    def overlap(self) -> float:
        """The nats that it takes to say which of a node's communities has each edge end."""
        return float((self.edges.degree * self.log_count[self.memberships.counts]).sum())

    def prepared(self) -> Self:
        """Compute the terms now, so that threads do not each compute them."""
        _ = self.leak, self.rate, self.background, self.log_prior, self.dilution
        _ = self.memberships.sizes
        return self

    def divide(self, workers: Workers) -> Division:
        """Divide each edge between the background and the communities that hold both its ends."""
        shares, moments = np.empty(len(self.edges.indices), np.float32), np.empty((self.edges.n, 3))
        task = partial(fill_shares, self.prepared(), shares, moments)
        return Division(shares, moments, np.sum(workers.map(task, self.edges.blocks), axis=0))

    def log_likelihood(self, division: Division) -> float:
        """Return the log of the likelihood over that of no communities."""
        edges, shares = self.edges, division.shares
        volume = max(len(shares), 1)
        total = (edges.degree * np.log(self.leak)).sum() - self.overlap
        total += volume / 2 * np.log(volume / self.background)
        total -= np.log(shares).sum(dtype=float) / 2
        inside = self.inner.sum() / volume
        total -= (edges.mark_counts * np.log1p(inside * (self.lift - 1))).sum() / 2
        return float(total)

    def log_posterior(self, division: Division) -> float:
        """Return the log of the posterior over that of no communities, at no cost of overlap."""
        cover = self.memberships
        prior = self.log_prior[cover.counts].sum() - constants.COMMUNITY_COST * self.k
        prior += xlogy(cover.sizes, cover.sizes / max(cover.total, 1)).sum()
        return self.leniency / self.edges.sparsity * self.log_likelihood(division) + float(prior)

    def uncounted_evidence(self) -> float:
        """Return what `log_posterior` lacks as evidence for any communities at all.

        They could come in k! orders. And as no pair has two edges, each edge of a dense one gains
        about half its density.
        """
        sizes = self.memberships.sizes
        density = np.minimum(self.inner / np.maximum(sizes * (sizes - 1), 1), 1)
        dense = (self.inner / 2 * np.maximum(density - self.edges.density, 0) / 2).sum()
        return math.lgamma(self.k + 1) + float(dense)

    def with_explained(self, explained: sp.csr_array, moved: Indices) -> Self:
        """Return the model whose memberships are the entries of an n×k matrix.

        The `moved` nodes are in doubt again.
        """
        doubt = self.doubt.copy()
        doubt[moved] = 1
        explained.sum_duplicates()
        cover = Memberships.from_matrix(explained)
        return replace(self, memberships=cover, explained=explained.data, doubt=doubt)

    def assuming(self, **changes: float) -> Self:
        """Return the same cover under another prior."""
        prior = self.prior._replace(**changes)  # type: ignore[arg-type]
        return replace(self, prior=prior, doubt=np.ones_like(self.doubt))

    def relabelled(self, target: Offsets) -> Self:
        """Unite the communities that have the same `target`, and delete those at −1."""
        names, labels = np.unique(target, return_inverse=True)
        deleted = np.count_nonzero(names < 0)
        clusters = (labels - deleted).astype(np.int32)[self.memberships.clusters]
        kept = clusters >= 0
        rows = self.memberships.subset(kept).indptr
        entries = self.explained[kept], clusters[kept], rows
        changed = (target < 0) | (np.bincount(labels) > 1)[labels]
        moved = self.memberships.points[changed[self.memberships.clusters]]
        return self.with_explained(
            sp.csr_array(entries, (self.edges.n, len(names) - deleted)), moved
        )

    def keeping(self, communities: Mask) -> Self:
        """Delete the communities that are not marked."""
        if communities.all():
            return self
        return self.relabelled(np.where(communities, np.arange(self.k), -1))


def fit_lift(ends: Floats, background: Floats) -> Floats:
    """Return each weight class's lift from its edge ends, and those of them in the background.

    Lift never falls as weight rises, so weights that are noise get a lift of 1.
    """
    if len(ends) == 1:
        return np.ones(1)
    mean = (ends.sum() - background.sum() + 1) / (ends.sum() + 2)
    trials = ends + constants.PRIOR_MASS
    inside = (ends - background + constants.PRIOR_MASS * mean) / trials
    share = isotonic_regression(inside, weights=trials).x
    return np.asarray(share / (1 - share) * (1 - mean) / mean)
