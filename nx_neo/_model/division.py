"""Communities that hold communities: each is judged as a graph of its own.

A region's one background is too thin between the parts of a community, and so would hide them.
"""

from typing import NamedTuple, Self

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships, pack, size_ratios, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model import settings
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.objective import fitted, refit, without_communities
from nx_neo._partition.louvain import louvain


class Division(NamedTuple):
    """The `parts` of some communities, and the `parent` of each.

    By community: the `evidence` for its parts in nats, the weight of the edges `between` them, and
    what `chance` would make that.
    """

    parts: Memberships
    parent: Indices
    evidence: Floats
    between: Floats
    chance: Floats

    @classmethod
    def of(cls, model: Model, among: Mask, rng: np.random.Generator, workers: Workers) -> Self:
        """Divide the marked communities by Louvain's method."""
        cover, k = model.memberships, model.k
        tried = among & (cover.sizes >= 2 * settings.MIN_SIZE)
        if not tried.any():
            return cls(cover.keeping(tried), np.empty(0, np.int32), *np.zeros((3, k)))
        cover = cover.keeping(tried)
        inside, old = model.network.graph.induced(cover, workers), np.flatnonzero(tried)
        owner = np.repeat(old.astype(np.int32), cover.sizes)
        volume = np.maximum(sum_by(owner, inside.degree, k), 1e-9)
        part, count = louvain(inside, settings.DIVISION / volume[owner], rng, workers)
        groups, parent = inside.contract(part, count, workers), of_groups(part, owner, count)
        between = sum_by(parent, groups.degree - groups.loops, k)
        chance = volume - sum_by(parent, groups.degree**2, k) / volume

        ends = sum_by(part, np.diff(inside.indptr), count)
        large = (groups.sizes >= settings.MIN_SIZE) & ~_twigs(groups, ends, parent)
        several = sum_by(parent, large, k) > 1
        evidence, large = np.zeros(k), large & several[parent]
        if several.any():
            null = fitted(Model.empty(Network.of(inside, owner)), workers)
            parts = Memberships.from_labels(part, count).keeping(large)
            divided = fitted(null.model.founding(parts), workers)
            evidence[old] = (divided.objective - without_communities(null)) * several[old]
        parts = Memberships.from_pairs(pack(cover.by_cluster[1], part), cover.n, count)
        return cls(parts.keeping(large), parent[large], evidence, between, chance)

    def applied(self, model: Model, divided: Mask, workers: Workers) -> Model:
        """Replace the marked communities by their parts."""
        if not divided.any():
            return model
        parts = self.parts.keeping(divided[self.parent])
        return refit(model.keeping(~divided).founding(parts), workers)


def _twigs(groups: Graph, ends: Floats, parent: Indices) -> Mask:
    """Mark the small parts that are nearly trees, which chance leaves in any sparse community.

    `ends` counts the edge ends of each part, whatever their weight.
    """
    inner_degree = ends * groups.loops / np.maximum(groups.degree, 1e-9) / groups.sizes
    # A triangle has a degree of only 2, and is no tree.
    sparse = inner_degree < np.minimum(settings.TREE_DEGREE, 0.75 * (groups.sizes - 1))
    return np.asarray(sparse & (size_ratios(groups.sizes, parent) < settings.TWIG))
