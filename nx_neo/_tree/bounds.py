"""Connected groups whose sizes lie within bounds."""

import heapq
import math
from collections import defaultdict
from collections.abc import Container, Iterable

import numpy as np
from scipy.sparse import csgraph

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, distinct, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.tree import Tree


def united(graph: Graph, least: int) -> Indices:
    """Label the nodes so that connected groups have `least` of their `sizes`, where links allow it.

    Small nodes unite with each other first, which leaves most groups. The rest join a neighbour.
    """
    label = _grown(graph, graph.sizes < least, np.full(graph.n, least))
    large = np.bincount(label, graph.sizes) >= least
    joined = graph.nearest(np.where(large[label], label, np.int32(-1)), len(large))
    return renumber(np.where(joined >= 0, joined, label))[0]


def divided(
    graph: Graph, owner: Indices, sizes: range, rng: np.random.Generator, workers: Workers
) -> Memberships:
    """Cover a graph with connected pieces of the given `sizes`, which share few nodes.

    No edge may join the nodes of two owners. Only an owner's small components end in a piece that
    is too small or not connected.
    """
    least, most = sizes.start, sizes.stop - 1
    part, count = _largest_branches(graph, most, rng, workers)
    part = united(graph.contract(part, count, workers), least)[part]

    # What is still too large has no thin place, like a clique or a star. It gets equal pieces.
    size, inside = np.bincount(part)[part], graph.within(part)
    goal = np.maximum(np.ceil(size / np.ceil(size / most)), least)
    piece = _grown(inside, size > most, goal)
    piece = renumber(np.where(size > most, count + piece, part))[0]
    return _filled_up(graph, _around_hubs(inside, piece, owner, sizes), least)


def _largest_branches(
    graph: Graph, most: int, rng: np.random.Generator, workers: Workers
) -> tuple[Indices, int]:
    """Label nodes by the highest branches of up to `most` nodes. A larger tip gets a new tree."""
    label, count = graph.components()
    pending = np.bincount(label)[label] > most
    while pending.any():
        core, before = graph.within(label).among(pending, workers), np.bincount(label)[label]
        tree = Tree.of_parts(core, renumber(label[pending])[0], rng, workers)
        label[pending] = count + tree.partition(tree.total(tree.size) <= most)
        label, count = graph.within(label).components()
        size = np.bincount(label)[label]
        pending = (most < size) & (size < before)
    return label, count


def _grown(graph: Graph, free: Mask, goal: Floats) -> Indices:
    """Gather the `free` nodes in connected groups, each until it reaches its first node's `goal`.

    Groups begin at the rim of the graph, so that what they leave over tends to stay in one piece.
    """
    label = np.arange(graph.n, dtype=np.int32)
    if not free.any():
        return label
    roots = of_groups(graph.components()[0], label)
    hops = csgraph.dijkstra(graph.matrix(), indices=roots, unweighted=True, min_only=True)
    growth, left = _Growth(graph), set(np.flatnonzero(free).tolist())
    seeds = np.flatnonzero(free)[np.argsort(-hops[free], kind="stable")]
    for seed, size in zip(seeds.tolist(), goal[seeds].tolist(), strict=True):
        if seed in left:
            left.remove(seed)
            if not left.isdisjoint(growth.neighbours(seed)):
                joiners = growth.joiners([seed], size, left)
                left.difference_update(joiners)
                label[joiners] = seed
    return renumber(label)[0]


def _around_hubs(graph: Graph, piece: Indices, owner: Indices, sizes: range) -> Memberships:
    """Give each piece that is too small to its hub, the outside node that it is best linked to.

    If the hub's own piece has no room for all that come, they form new pieces that share the hub.
    """
    size, most = np.bincount(piece), sizes.stop - 1
    small = size < sizes.start
    leaving = graph.by_entry(small[piece]) & (graph.by_entry(piece) != piece[graph.indices])
    entries = np.flatnonzero(leaving)
    entries = entries[
        np.lexsort((graph.degree[graph.indices[entries]], graph.edge_weight[entries]))
    ]
    # A piece without a link waits with the others of its owner, at a negative number.
    hubs = -1 - of_groups(piece, owner)
    hubs[piece[graph.tails[entries]]] = graph.indices[entries]
    waiting = defaultdict(list)
    for number, hub in zip(np.flatnonzero(small).tolist(), hubs[small].tolist(), strict=True):
        waiting[hub].append(number)

    load, target, shared = size.tolist(), np.arange(len(size)), []
    for hub, numbers in waiting.items():
        total = sum(load[number] for number in numbers)
        if hub >= 0 and not small[piece[hub]] and load[piece[hub]] + total <= most:
            load[piece[hub]] += total
            target[numbers] = piece[hub]
            continue
        room, held, even = most - (hub >= 0), 0, 0.0
        for number in numbers:
            if held >= even or held + load[number] > room:
                first, held = number, 0
                even = max(total / math.ceil(total / room), sizes.start - (hub >= 0))
                if hub >= 0:
                    shared.append((hub, first))
            target[number], held, total = first, held + load[number], total - load[number]
    return _with_pairs(Memberships.from_labels(target[piece], len(size)), shared)


def _filled_up(graph: Graph, pieces: Memberships, least: int) -> Memberships:
    """Let the pieces that are still too small share the nodes next to them."""
    pieces = pieces.keeping(pieces.sizes > 0)
    if pieces.sizes.min() >= least:
        return pieces
    growth, (offsets, members) = _Growth(graph), pieces.by_cluster
    shared = [
        (node, j)
        for j in np.flatnonzero(pieces.sizes < least).tolist()
        for node in growth.joiners(
            members[offsets[j] : offsets[j + 1]].tolist(), least, range(graph.n)
        )
    ]
    return _with_pairs(pieces, shared)


def _with_pairs(cover: Memberships, pairs: list[tuple[int, int]]) -> Memberships:
    added = distinct(pack(*np.array(pairs, np.int64).reshape(-1, 2).T))
    return cover.union(Memberships.from_pairs(added, cover.n, cover.k))


class _Growth:
    """Grows a group by the neighbour that has the greatest share of its links in it."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._indptr = graph, graph.indptr.tolist()
        self._degree, self._sizes = graph.degree.tolist(), graph.sizes.tolist()

    def neighbours(self, node: int) -> Iterable[int]:
        """Return the nodes next to this one."""
        return self._graph.indices.data[self._indptr[node] : self._indptr[node + 1]]

    def joiners(self, members: list[int], goal: float, allowed: Container[int]) -> list[int]:
        """Return the `allowed` nodes that take `members` to the size `goal`, or nearest to it."""
        links: dict[int, float] = defaultdict(float)
        heap: list[tuple[float, int]] = []
        group, held, read = list(members), set(members), 0
        size = sum(self._sizes[node] for node in group)
        while size < goal:
            for node in group[read:]:
                weights = self._graph.edge_weight.data[self._indptr[node] : self._indptr[node + 1]]
                for other, weight in zip(self.neighbours(node), weights, strict=True):
                    if other in allowed and other not in held:
                        links[other] += weight
                        heapq.heappush(heap, (-links[other] / self._degree[other], other))
            while heap and heap[0][1] in held:
                heapq.heappop(heap)
            if not heap:
                break
            read, best = len(group), heap[0][1]
            group.append(best)
            held.add(best)
            size += self._sizes[best]
        return group[len(members) :]
