"""Which communities of one cover lead to which of the next, and what that makes of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from nx_neo._core.memberships import jaccard
from nx_neo._core.typing import Floats, Offsets
from nx_neo._scores.partners import best_partners


class Links(NamedTuple):
    """Sorted pairs of a community before and one after, their similarity and shared nodes."""

    before: Offsets
    after: Offsets
    jaccard: Floats
    shared: Offsets


@dataclass(frozen=True, eq=False)
class Step:
    """Two covers as 0/1 matrices of the nodes that both know, by communities."""

    covers: tuple[sparse.csr_array, sparse.csr_array]

    @classmethod
    def between(
        cls, before: tuple[Offsets, sparse.csr_array], after: tuple[Offsets, sparse.csr_array]
    ) -> Self:
        """Line up two matrices, each given with the numbers of its nodes."""
        _, old, new = np.intersect1d(before[0], after[0], assume_unique=True, return_indices=True)
        return cls((before[1][old].astype(np.float64), after[1][new].astype(np.float64)))

    def matches(self, threshold: float) -> Links:
        """Link each community to the one most like it, if their similarity reaches `threshold`."""
        found = []
        for side in 0, 1:
            best = best_partners(self.covers[side], self.covers[1 - side], jaccard)
            own = np.flatnonzero((best.score >= threshold) & (best.score > 0))
            found.append(_rows(side, own, best.partner[own], best.shared[own]))
        return self._links(found)

    def with_absorbed(self, links: Links, sizes: tuple[Offsets, Offsets]) -> Links:
        """Also link each community without `links` to one that holds over half of its size."""
        found = [np.array([links.before, links.after, links.shared])]
        for side, linked in enumerate([links.before, links.after]):
            left = np.delete(np.arange(len(sizes[side]), dtype=np.int64), linked)
            best = best_partners(self.covers[side][:, left], self.covers[1 - side], _holds_most)
            held = best.shared > sizes[side][left] / 2
            found.append(_rows(side, left[held], best.partner[held], best.shared[held]))
        return self._links(found)

    def _links(self, found: list[Offsets]) -> Links:
        i, j, shared = np.hstack(found)
        once = np.unique(i * self.covers[1].shape[1] + j, return_index=True)[1]
        i, j, shared = i[once], j[once], shared[once]
        old, new = (cover.sum(axis=0) for cover in self.covers)
        return Links(i, j, jaccard(shared, old[i], new[j]), shared)


def _rows(side: int, own: Offsets, partner: Offsets, shared: Floats) -> Offsets:
    """Stack the communities before, those after, and what they share."""
    return np.array([partner, own, shared] if side else [own, partner, shared], np.int64)


def _holds_most(shared: Floats, size: Floats, other_size: Floats) -> Floats:
    """Rank partners by the nodes shared, and then by similarity, which is at most 1."""
    return shared + jaccard(shared, size, other_size)


class Heir(NamedTuple):
    """The stream that a community goes on in, and the covers skipped since its last link to it."""

    stream: int
    skipped: int


def find_heirs(links: Sequence[Links], streams: Sequence[Sequence[int]]) -> dict[int, Heir]:
    """Let each stream follow its closest link to a later community that has no stream yet.

    `links` and `streams` have an item for each earlier cover, from the latest backwards. A stream
    is known by all of those, or one cover in which communities mix could make them swap streams.
    """
    _, after, similarity, shared = map(np.concatenate, zip(*links, strict=True))
    offers = [
        Heir(own[i], skipped)
        for skipped, (found, own) in enumerate(zip(links, streams, strict=True))
        for i in found.before.tolist()
    ]
    later, heirs, taken = after.tolist(), dict[int, Heir](), set[int]()
    for link in np.lexsort((-shared, -similarity)).tolist():
        j, offer = later[link], offers[link]
        if j not in heirs and offer.stream not in taken:
            heirs[j] = offer
            taken.add(offer.stream)
        elif j in heirs and heirs[j].stream == offer.stream:
            heirs[j] = min(heirs[j], offer)
    return heirs


def name_origins(links: Links, heirs: Mapping[int, Heir], k: int) -> list[str]:
    """Say how each of k later communities came about, given its `links` to the cover before."""
    origins = np.empty(k, object)
    origins[:] = "birth"
    origins[links.after] = "continuation"
    origins[links.after[np.bincount(links.before)[links.before] > 1]] = "split"
    origins[np.bincount(links.after, minlength=k) > 1] = "merge"
    origins[[j for j, heir in heirs.items() if heir.skipped]] = "return"
    return list(origins)
