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

DAMPING, STEPS = 0.85, 12  # of personalised PageRank: the usual value, and enough steps to rank by
FIRST_BATCH = 32  # nodes; after that each batch doubles the ball. Smaller batches gain nothing.
# A node with more neighbours is a hub. Its edges are known only from their other ends, but for a
# source, which keeps this many of its heaviest.
HUB = 2048


class Ball:
    """Grows from the sources by personalised PageRank, and reads only its members' edges.

    Members and their neighbours are numbered as they are met, and in sorted order within a batch,
    so that the order of the edges decides no tie. The sources come first: `sources` is their
    number, and `counts` has each node's number of neighbours.
    """

    def __init__(self, adjacency: Adjacency, sources: list[Hashable]) -> None:
        self._adjacency, self.sources = adjacency, len(sources)
        self._number: dict[Hashable, int] = defaultdict(count(len(sources)).__next__)
        self._number.update(zip(sources, count()))
        self._nodes, self.counts = list(sources), adjacency.counts(sources)
        self._entries: list[tuple[Indices, Indices, Floats]] = []
        self._members = np.arange(len(sources))
        self.trimmed = False  # whether some edges of a source were left out
        self._read(self._members)

    @property
    def nodes(self) -> list[Hashable]:
        """The members, in the order of the rows of `matrices`."""
        return [self._nodes[i] for i in self._members.tolist()]

    def grow(self, size: int, work: int) -> bool:
        """Add the nearest nodes, up to `size` besides the sources and about `work` edge ends.

        Return whether no neighbour is left outside.
        """
        while len(self._members) < len(self._nodes):
            taken = self._members[self.sources :]
            if len(taken) >= size:
                return False
            self.counts = np.append(
                self.counts, self._adjacency.counts(self._nodes[len(self.counts) :])
            )
            if not len(nearest := self._nearest()):
                break
            cost = np.where(self.counts > HUB, 0, self.counts)
            batch = nearest[: min(max(len(taken), FIRST_BATCH), size - len(taken))]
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
        real, rewired = (
            _symmetric(tails[kept], heads[kept], weights[kept], n)
            for kept in (inside, np.append(inside, first))
        )
        return real, rewired

    def _read(self, batch: Offsets) -> None:
        if not len(batch):
            return
        edges = self._adjacency.edges([self._nodes[i] for i in batch.tolist()])
        nodes, tails, heads, weights = _heaviest(edges)
        self.trimmed |= len(weights) < len(edges.weights)
        numbers = np.fromiter(map(self._number.__getitem__, nodes), np.int32)
        self._nodes += list(islice(self._number, len(self._nodes), None))
        no_loop = tails != heads
        self._entries.append((numbers[tails[no_loop]], numbers[heads[no_loop]], weights[no_loop]))
        tails, heads, weights = map(np.concatenate, zip(*self._entries, strict=True))
        self._rows = from_entries(tails, heads, normalized(weights)[0], (len(self._nodes),) * 2)

    def _nearest(self) -> Offsets:
        """Return the members' other neighbours, nearest first."""
        links = abs(self._rows[self._members])
        degree, step = np.maximum(links.sum(axis=1), 1e-300), links[:, self._members].T
        start = np.arange(len(degree)) < self.sources
        rank = start.astype(float)
        for _ in range(STEPS):
            rank = start + DAMPING * (step @ (rank / degree))
        rank = links.T @ (rank / degree)
        rank[self._members] = 0
        outside = np.flatnonzero(rank)
        # PageRank alone would fill the ball with hubs. Over the whole degree, it would leave out a
        # community's leading members, and mean F1 is then about 0.01 lower.
        return outside[np.argsort(-rank[outside] / np.sqrt(self.counts[outside]), kind="stable")]


def _heaviest(edges: Edges) -> Edges:
    """Keep only the edges to the `HUB` neighbours that each node is most heavily linked to."""
    nodes, tails, heads, weights = edges
    if len(nodes) <= HUB or np.bincount(tails).max(initial=0) <= HUB:
        return edges
    rows = from_entries(tails, heads, normalized(weights)[0], (len(nodes), len(nodes)))
    kept = np.ones(len(tails), bool)
    for hub in np.flatnonzero(np.diff(rows.indptr) > HUB):
        row = slice(rows.indptr[hub], rows.indptr[hub + 1])
        lighter = rows.indices[row][np.argsort(-rows.data[row], kind="stable")[HUB:]]
        kept &= (tails != hub) | ~np.isin(heads, lighter)
    used = np.union1d(tails[kept], heads[kept])
    tails, heads = np.searchsorted(used, [tails[kept], heads[kept]]).astype(np.int32)
    return Edges([nodes[i] for i in used.tolist()], tails, heads, weights[kept])


def _symmetric(tails: Indices, heads: Indices, weights: Floats, n: int) -> sparse.csr_array:
    """Return the adjacency matrix in which each pair of nodes has the first weight listed."""
    _, first = np.unique(
        pack(np.minimum(tails, heads), np.maximum(tails, heads)), return_index=True
    )
    first = first[tails[first] != heads[first]]
    half = from_entries(tails[first], heads[first], weights[first], (n, n))
    return sparse.csr_array(half + half.T)
