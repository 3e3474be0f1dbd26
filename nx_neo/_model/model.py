"""A cover with its parameters. objective.py says what they mean."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model._tables import count_memberships, node_table
from nx_neo._model.network import Network


class Census(NamedTuple):
    """By community its stubs, its members that have another, and its region.

    `peers` is the network's `pseudo_counts`, with the real nodes added.
    """

    mass: Floats
    shared: Floats
    home: Indices
    peers: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """Memberships; by community its `rate` and `leak`; by region the other parameters.

    Two fields only spare work. `margin` is how many nats each node's last choice is still safe by,
    and `tested` each community's mass when it last withstood pruning.
    """

    network: Network
    memberships: Memberships
    rate: Floats
    leak: Floats
    background: Floats
    tilt: Floats  # of the weights' distribution: a row for the background, one for communities
    overlap_cost: Floats
    margin: NDArray[np.float32]
    tested: Floats

    @classmethod
    def empty(cls, network: Network) -> Self:
        """Return the model of no communities."""
        n, none = network.graph.n, np.empty(0)
        return cls(
            network,
            Memberships.from_labels(np.full(n, -1), 0),
            none,
            none,
            1 / np.maximum(network.volume, 1),
            np.zeros((2, network.regions)),
            np.zeros(network.regions),
            np.zeros(n, np.float32),
            none,
        )

    @property
    def k(self) -> int:
        """The number of communities."""
        return self.memberships.k

    def by_community(self, values: NDArray[Any]) -> Floats:
        """Add up a value of each membership."""
        return sum_by(self.memberships.clusters, values, self.k)

    def over_communities(self, values: NDArray[Any] | None) -> Floats:
        """Add up a value of each community by region, or count the communities."""
        return sum_by(self.home, values, self.network.regions)

    @cached_property
    def census(self) -> Census:
        """What the memberships add up to."""
        return Census(*count_memberships(self))

    @property
    def home(self) -> Indices:
        """The region of each community."""
        return self.census.home

    @property
    def mass(self) -> Floats:
        """The stubs of each community."""
        return self.census.mass

    def leaked(self, leak: Floats) -> Floats:
        """Return the stubs of each region's background, if the communities had this `leak`."""
        outliers = np.rint(self.network.volume - self.over_communities(self.mass))
        return np.asarray(outliers + self.over_communities(leak * self.mass))

    @cached_property
    def leak_mass(self) -> Floats:
        """The stubs of each region's background."""
        return self.leaked(self.leak)

    @cached_property
    def region_k(self) -> Floats:
        """The communities of each region."""
        return self.over_communities(None)

    @cached_property
    def region_memberships(self) -> Floats:
        """The memberships of each region."""
        return self.over_communities(self.memberships.sizes)

    @cached_property
    def weight_odds(self) -> Floats:
        """How much likelier than in its region each grade is: in the background, and inside."""
        if len(self.network.heaviness) == 1:
            return np.ones((2, self.network.regions, 1))
        counts = self.network.grade_counts + 1e-9
        tilted = np.exp(self.tilt[:, :, None] * self.network.heaviness)
        return np.asarray(tilted * (counts.sum(1) / (tilted * counts).sum(2))[:, :, None])

    @cached_property
    def lift(self) -> Floats:
        """By region and grade, the odds that a weight gives communities over the background."""
        return np.asarray(self.weight_odds[1] / self.weight_odds[0])

    @cached_property
    def table(self) -> memoryview:
        """Each node's stubs, leak and communities, packed for the kernels."""
        return node_table(self, self.memberships.indptr)

    def keeping(self, communities: Mask) -> Self:
        """Delete the communities that are not marked. Their members must choose again."""
        if communities.all():
            return self
        cover, margin = self.memberships, self.margin.copy()
        margin[cover.points[~communities[cover.clusters]]] = 0
        rate, leak = self.rate[communities], self.leak[communities]
        return replace(
            self,
            memberships=cover.keeping(communities),
            rate=rate,
            leak=leak,
            margin=margin,
            tested=self.tested[communities],
        )

    def adding(self, new: Memberships, rate: Floats, leak: Floats) -> Self:
        """Add communities. Their members must choose again."""
        return replace(
            self,
            memberships=self.memberships.beside(new),
            rate=np.concatenate([self.rate, rate]),
            leak=np.concatenate([self.leak, leak]),
            tested=np.concatenate([self.tested, np.zeros(new.k)]),
            margin=np.where(new.counts, 0, self.margin),
        )

    def founding(self, new: Memberships) -> Self:
        """Add communities, with the guess that half of their stubs stay inside.

        A node joins only as many as it has room for.
        """
        room = self.network.room - self.memberships.counts
        new = new.subset(np.arange(new.total) - new.indptr[new.points] < room[new.points])
        stubs = self.network.degree / np.maximum(self.memberships.counts + new.counts, 1)
        mass = np.maximum(sum_by(new.clusters, stubs[new.points], new.k), 1)
        model = self.adding(new, 0.5 / mass, np.full(new.k, 0.5))
        return replace(model, background=1 / np.maximum(model.leak_mass, 1))

    def except_in(self, regions: Mask, other: "Model") -> "Model":
        """Return this model, but the `other` in the marked regions."""
        if regions.all() or not regions.any():
            return other if regions.any() else self
        theirs = other.keeping(regions[other.home])
        both = self.keeping(~regions[self.home]).adding(
            theirs.memberships, theirs.rate, theirs.leak
        )
        return replace(
            both,
            background=np.where(regions, other.background, self.background),
            tilt=np.where(regions, other.tilt, self.tilt),
            overlap_cost=np.where(regions, other.overlap_cost, self.overlap_cost),
            tested=np.concatenate([self.tested[~regions[self.home]], theirs.tested]),
            margin=np.where(regions[self.network.region], other.margin, self.margin),
        )

    def with_part(self, regions: Mask, part: "Model") -> Self:
        """Add the model of a `Network.part`, whose regions have no community yet."""
        nodes = regions[self.network.region]
        both = self.adding(part.memberships.at_points(nodes), part.rate, part.leak)
        background, tilt, cost = self.background.copy(), self.tilt.copy(), self.overlap_cost.copy()
        background[regions], tilt[:, regions] = part.background, part.tilt
        cost[regions], both.margin[nodes] = part.overlap_cost, part.margin
        return replace(both, background=background, tilt=tilt, overlap_cost=cost)
