"""The nodes nearest to some sources, and a graph of them that keeps each one's degree."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import count, islice

import numpy as np
from scipy import sparse

from nx_neo._core.memberships import pack
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._input.adjacency import Adjacency, Edges
from nx_neo._input.graphs import normalized
from nx_neo._input.matrices import from_entries

DAMPING, STEPS = 0.85, 12  # of personalised PageRank: the usual share, and enough steps to rank by
FIRST_BATCH = 32
GROW=1
POW=1
ALLN=0
# A node with more neighbours is a hub. Its edges are known only from their other ends, but for a
# source, which keeps this many of its heaviest.
HUB = 2048


class Ball:
    """Grows from the sources by personalised PageRank, and reads only its members' edges.

    Members and their neighbours are numbered as they are met, and in sorted order within a batch,
    so that the order of the edges decides no tie. The sources come first.
    """

    def __init__(self, adjacency: Adjacency, sources: list[Hashable]) -> None:
        self._adjacency, self.sources = adjacency, len(sources)
        self._number: dict[Hashable, int] = defaultdict(count(len(sources)).__next__)
        self._number.update(zip(sources, count()))
        self._nodes, self.counts = list(sources), adjacency.counts(sources)
        self._entries: list[tuple[Indices, Indices, Floats]] = []
        self._members = np.arange(len(sources))
        self._read(self._members)

    @property
    def nodes(self) -> list[Hashable]:
        """The members, in the order of the rows of `matrices`."""
        return [self._nodes[i] for i in self._members.tolist()]

    def grow(self, size: int, work: int) -> bool:
        """Add the nearest nodes, up to `size` besides the sources and about `work` edge ends.

        Return whether no neighbour is left outside.
        """
        while len(nearest := self._nearest()):
            taken = self._members[self.sources :]
            cost = np.where(self.counts > HUB, 0, self.counts)
            batch = nearest[: min(max(len(taken) // GROW, FIRST_BATCH), size - len(taken))]
            batch = batch[cost[taken].sum() + np.cumsum(cost[batch]) <= work]
            if not len(batch):
                return False
            self._members = np.append(self._members, batch)
            self._read(batch[self.counts[batch] <= HUB])
        return True

    def matrices(self, rng: np.random.Generator) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Return the members' adjacency matrix, and the same with the leaving edges rewired.

        Without the edges that leave, a node at the rim would seem to belong wholly to the few
        members that it is linked to. So their loose ends are joined in random pairs: each member
        keeps its degree, and what lies outside acts as noise.
        """
        n, entries = len(self._members), self._rows.tocoo()
        place = np.full(len(self._nodes), -1, np.int32)
        place[self._members] = np.arange(n)
        tails, heads, weights = place[entries.row], place[entries.col], entries.data
        inside = np.flatnonzero(heads >= 0)
        loose = rng.permutation(np.flatnonzero((heads < 0) & (weights > 0)))
        first, second = loose[: len(loose) // 2 * 2].reshape(2, -1)
        heads[first] = tails[second]
        both = np.append(inside, first)
        return _symmetric(tails[inside], heads[inside], weights[inside], n), _symmetric(tails[both], heads[both], weights[both], n)

    def _read(self, batch: Offsets) -> None:
        if not len(batch):
            return
        nodes, tails, heads, weights = _heaviest(
            self._adjacency.edges([self._nodes[i] for i in batch.tolist()])
        )
        numbers = np.fromiter(map(self._number.__getitem__, nodes), np.int32)
        new = list(islice(self._number, len(self._nodes), None))
        self._nodes += new
        self.counts = np.append(self.counts, self._adjacency.counts(new))
        self._entries.append((numbers[tails], numbers[heads], weights))
        tails, heads, weights = map(np.concatenate, zip(*self._entries, strict=True))
        self._rows = from_entries(tails, heads, normalized(weights)[0], (len(self._nodes),) * 2)

    def _nearest(self) -> Offsets:
        """Return the members' other neighbours, by falling PageRank for each of their edges."""
        links = abs(self._rows)
        degree, step = np.maximum(links.sum(axis=1), 1e-300), links.T
        start = np.arange(len(degree)) < self.sources
        rank = start.astype(float)
        for _ in range(STEPS):
            rank = start + DAMPING * (step @ (rank / degree))
        rank[self._members] = 0
        outside = np.flatnonzero(rank)
        key = rank[outside] / self.counts[outside]**POW
        if ALLN: key[np.isin(outside,links.indices[:links.indptr[self.sources]])]*=ALLN
        return outside[np.argsort(-key, kind="stable")]


def _heaviest(edges: Edges) -> Edges:
    """Leave out self-loops, and all but the `HUB` heaviest edges of each node."""
    nodes, tails, heads, weights = edges
    kept = tails != heads
    for hub in np.flatnonzero(np.bincount(tails) > HUB):
        row = np.flatnonzero(tails == hub)
        total = np.bincount(heads[row], normalized(weights[row])[0], len(nodes)) 
        reached = np.flatnonzero(total)
        kept[row] &= np.isin(heads[row], reached[np.argsort(-total[reached], kind="stable")[:HUB]])
    used, ends = np.unique([tails[kept], heads[kept]], return_inverse=True)
    return Edges([nodes[i] for i in used.tolist()], *ends.reshape(2, -1), weights[kept])


def _symmetric(tails: Indices, heads: Indices, weights: Floats, n: int) -> sparse.csr_array:
    """Return the adjacency matrix in which each pair of nodes has the first weight listed."""
    _, first = np.unique(pack(np.minimum(tails, heads), np.maximum(tails, heads)), return_index=True)
    first = first[tails[first] != heads[first]]
    half = from_entries(tails[first], heads[first], weights[first], (n, n))
    return sparse.csr_array(half + half.T)
