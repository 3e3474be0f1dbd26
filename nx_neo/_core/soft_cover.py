"""Communities with a probability for each membership."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class SoftCover:
    """The `pairs` that may be memberships, the `probability` of each, and those `chosen`."""

    pairs: Memberships
    probability: Floats
    chosen: Mask

    @classmethod
    def certain(cls, cover: Memberships) -> Self:
        """Choose exactly the pairs of `cover`."""
        return cls(cover, np.ones(cover.total), np.ones(cover.total, bool))

    @classmethod
    def side_by_side(cls, pieces: Sequence[tuple[Indices, "SoftCover"]], n: int) -> Self:
        """Join covers of parts of `n` points into one, with their communities in the given order.

        Each piece is the numbers that its points have among the `n`, and their cover.
        """
        firsts = np.cumsum([0, *(cover.k for _, cover in pieces)])
        packed = np.concatenate(
            [
                pack(points[cover.pairs.points], cover.pairs.clusters + first)
                for (points, cover), first in zip(pieces, firsts[:-1], strict=True)
            ]
        )
        probability = np.concatenate([cover.probability for _, cover in pieces])
        chosen = np.concatenate([cover.chosen for _, cover in pieces])
        order = np.argsort(packed, kind="stable")
        pairs = Memberships.from_pairs(packed[order], n, int(firsts[-1]))
        return cls(pairs, probability[order], chosen[order])

    @property
    def k(self) -> int:
        """The number of communities."""
        return self.pairs.k

    @cached_property
    def memberships(self) -> Memberships:
        """The chosen pairs."""
        return self.pairs.subset(self.chosen)

    def choosing(self, cover: Memberships) -> Self:
        """Choose the pairs of `cover`."""
        pairs = cover.union(self.pairs)
        return type(self)(pairs, self.pairs.spread(self.probability, pairs), cover.among(pairs))

    def with_certain(self, added: Memberships) -> Self:
        """Also choose the `added` pairs, with a probability of 1."""
        both = self.choosing(self.memberships.union(added))
        both.probability[added.among(both.pairs)] = 1
        return both

    def at_points(self, points: Mask) -> Self:
        """Renumber the points as the marked ones of a longer list, whose others are outliers."""
        return replace(self, pairs=self.pairs.at_points(points))

    def relabelled(self, labels: NDArray[np.integer[Any]], k: int) -> Self:
        """Move each pair to the community of its label, or drop it at −1. Equal pairs add up."""
        pairs, kept = self.pairs.relabelled(labels, k), labels >= 0
        place = np.searchsorted(pairs.pairs, pack(self.pairs.points[kept], labels[kept]))
        probability = np.bincount(place, self.probability[kept], pairs.total)
        chosen = np.bincount(place[self.chosen[kept]], minlength=pairs.total) > 0
        return type(self)(pairs, np.minimum(probability, 1.0), chosen)

    def keeping(self, communities: Mask) -> Self:
        """Return the marked communities."""
        kept = communities[self.pairs.clusters]
        return type(self)(
            self.pairs.keeping(communities), self.probability[kept], self.chosen[kept]
        )

    def beside(self, other: "SoftCover") -> Self:
        """Return these communities, and after them the `other` communities of the same points."""
        pairs = self.pairs.beside(other.pairs)
        first, probability = pairs.clusters < self.k, np.empty(pairs.total)
        chosen = np.empty(pairs.total, bool)
        probability[first], probability[~first] = self.probability, other.probability
        chosen[first], chosen[~first] = self.chosen, other.chosen
        return type(self)(pairs, probability, chosen)

    def connected(self, graph: Graph, min_size: int, workers: Workers) -> Self:
        """Make a community of each connected piece, and drop those below `min_size`."""
        cover = self.memberships
        if not cover.total:
            return self.keeping(cover.sizes > 0)
        piece, count = renumber(graph.pieces(cover, workers))
        sizes = np.bincount(piece)
        if count == self.k and cover.sizes.min() >= min_size:
            return self
        number = np.where(sizes >= min_size, np.cumsum(sizes >= min_size) - 1, -1)
        # The pairs that were not chosen follow their community's largest piece.
        largest, by_size = np.full(cover.k, -1), np.argsort(sizes, kind="stable")
        largest[of_groups(piece, cover.clusters)[by_size]] = number[by_size]
        labels = largest[self.pairs.clusters]
        labels[self.chosen] = number[piece]
        return self.relabelled(labels, int(number.max()) + 1)

    def mainly_connected(self, graph: Graph, workers: Workers) -> Self:
        """Choose only the largest connected piece of each community."""
        chosen = self.chosen.copy()
        chosen[self.chosen] = ~graph.cut_off(self.memberships, workers)
        return type(self)(self.pairs, self.probability, chosen)
