"""Brings a start of the papers' method within the budget."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Offsets
from nx_neo._cut.candidates import open_candidates
from nx_neo._cut.growth import grow
from nx_neo._cut.moves import Moves
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.rules import Rules
from nx_neo._neo.assignment import select
from nx_neo._neo.sparse import SparseClustering


def meet_budget(
    graph: Graph, start: Memberships, rules: Rules, workers: Workers
) -> SparseClustering:
    """Grow or shrink `start` until it keeps the budget. One that does is not changed."""
    kernel, budget = cut_kernel(graph, workers), rules.budget
    state = kernel.fit(cover_enough(graph, start.resized(budget.k), rules))
    if state.memberships.total > budget.total:
        moves = Moves(graph, open_candidates(state, state.memberships), rules)
        moves.balance()
        state = moves.result()
    state = grow(graph, state, rules)
    if budget.kept_by(state.memberships):
        return state
    # No cover was found within the guards, so take one published step, which ignores them. With
    # σ = 1 that step keeps most of the memberships that there are.
    cautious = replace(state, kernel=replace(kernel, shift=1.0))
    return kernel.fit(select(cautious.prices(), budget, workers))


def cover_enough(graph: Graph, start: Memberships, rules: Rules) -> Memberships:
    """Add the outliers nearest to a community with room, until enough nodes are in one."""
    while (missing := rules.budget.covered - np.count_nonzero(start.counts)) > 0:
        room = rules.most - start.sizes
        if room.max() <= 0:
            break
        nodes, hosts = _nearest_hosts(
            graph, start.subset((room > 0)[start.clusters]), np.flatnonzero(start.counts == 0)
        )
        by_host, place = np.argsort(hosts, kind="stable"), np.empty(len(hosts), np.int64)
        place[by_host] = np.arange(len(hosts)) - np.searchsorted(hosts[by_host], hosts[by_host])
        pairs = pack(nodes, hosts)[place < room[hosts]][:missing]
        start = start.union(Memberships.from_pairs(pairs, start.n, start.k))
    return start


def _nearest_hosts(graph: Graph, start: Memberships, outliers: Offsets) -> tuple[Offsets, Offsets]:
    """Return the `outliers`, nearest first, and the community that each would join."""
    rows = graph.matrix()[outliers].maximum(0)  # a foe is no reason to join
    rows.eliminate_zeros()
    links, among = rows @ start.matrix(), rows[:, outliers]
    linked = np.flatnonzero(np.diff(links.indptr))
    labels, share = np.zeros(len(outliers), np.int64), np.zeros(len(outliers))
    strongest = np.lexsort((-links.data, links.tocoo().row))[links.indptr[linked]]
    labels[linked] = links.indices[strongest]
    share[linked] = links.data[strongest] / graph.degree[outliers[linked]]

    hops, _, nearest = csgraph.dijkstra(
        among, indices=linked, unweighted=True, min_only=True, return_predecessors=True
    )
    order = np.lexsort((-share, hops))[: np.count_nonzero(nearest >= 0)]
    unreached = np.flatnonzero(nearest < 0)
    component = csgraph.connected_components(among, directed=False)[1][unreached]
    packed, hosts = _pack_components(component, start)
    nodes = outliers[np.concatenate([order, unreached[packed]])]
    return nodes, np.concatenate([labels[nearest[order]], hosts])


def _pack_components(component: Offsets, start: Memberships) -> tuple[Offsets, Offsets]:
    """Order nodes by `component`, largest first, and give each component a community.

    A stray component harms a large community least, so those go first. Each takes about n/k nodes.
    """
    order = np.lexsort((component, -np.bincount(component)[component]))
    opens = np.diff(component[order], prepend=-1) != 0
    opened_at = np.maximum.accumulate(np.where(opens, np.arange(len(order)), 0))
    by_size = np.argsort(-start.sizes, kind="stable")[: np.count_nonzero(start.sizes)]
    return order, by_size[opened_at // math.ceil(start.n / start.k) % len(by_size)]
