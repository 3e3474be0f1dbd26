"""The edges that matter, with weights that no stray value can dominate."""

import math

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.typing import Offsets

HEAVINESS = np.linspace(-4, 4, 17)  # of a weight, in standard deviations of the log weights
TEMPERED = 1.5 + np.tanh(HEAVINESS)  # what a weight of that heaviness counts as
_LEAST_SPREAD = 0.25  # of log weights, so that weights which hardly differ hardly matter


def backbone(graph: Graph) -> Graph:
    """Drop self-loops, negative edges and the light edges of a dense graph. Temper the others."""
    if graph.loops.any() or graph.signed:
        graph = graph.keeping((graph.tails != graph.indices) & (graph.edge_weight > 0))
    if graph.unweighted:
        return graph
    component, count = graph.components()
    graph = _heaviest(graph, np.bincount(component)[component])
    tails, logs = graph.tails, np.log(graph.edge_weight)
    degree = np.maximum(np.diff(graph.indptr), 1.0)
    # A weight is compared with the others at its two ends, and as much with its component's.
    totals, ends = sum_by(tails, logs, graph.n), sum_by(component, degree, count)
    usual = (totals / degree + (sum_by(component, totals, count) / ends)[component]) / 2
    logs -= (usual[tails] + usual[graph.indices]) / 2
    squares = sum_by(component, sum_by(tails, logs**2, graph.n), count)
    spread = np.maximum(np.sqrt(squares / ends), _LEAST_SPREAD)
    steps = np.rint(logs / spread[component][tails] / (HEAVINESS[1] - HEAVINESS[0]))
    grades = steps.astype(np.int32) + len(HEAVINESS) // 2
    return Graph.from_csr(graph.indptr, graph.indices, TEMPERED.take(grades, mode="clip"))


def _heaviest(graph: Graph, peers: Offsets) -> Graph:
    """Keep the edges that are among the √n heaviest at either end, of a component's n nodes."""
    degree, least = np.diff(graph.indptr), np.zeros(graph.n)
    for node in np.flatnonzero(degree**2 > peers).tolist():
        row = graph.edge_weight[graph.indptr[node] : graph.indptr[node + 1]]
        rank = len(row) - math.ceil(math.sqrt(peers[node]))
        least[node] = np.partition(row, rank)[rank]
        # Ties stay, but a weight that a node has with everyone else says nothing.
        if len(row) == peers[node] - 1 and least[node] == row.min():
            heavier = row[row > least[node]]
            least[node] = heavier.min() if len(heavier) > 1 else 0
    kept = graph.edge_weight >= graph.by_entry(least)
    return graph.keeping(kept | (graph.edge_weight >= least[graph.indices]))
