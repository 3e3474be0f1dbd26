"""The edges that matter, with weights that no stray value can dominate."""

import math

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.noise import Noise
from nx_neo._core.typing import Mask, Offsets

HEAVINESS = np.linspace(-4, 4, 17)  # of a weight, in standard deviations of the log weights
TEMPERED = 1.5 + np.tanh(HEAVINESS)  # what a weight of that heaviness counts as
_LEAST_SPREAD = 0.25  # of log weights, so that weights which hardly differ hardly matter


def backbone(graph: Graph, noise: Noise | None = None) -> Graph:
    """Keep the heaviest positive edges of each node, and temper their weights.

    Self-loops go. So do the edges of the nodes that are `noise`, and any edge below its ceiling.
    """
    usable = graph.edge_weight > (noise.ceiling if noise else 0)
    if graph.loops.any():
        usable &= graph.tails != graph.indices
    if noise and noise.nodes.any():
        usable &= ~(graph.by_entry(noise.nodes) | noise.nodes[graph.indices])
    if graph.unweighted:
        return graph.keeping(usable)
    component, count = graph.components()
    graph = graph.keeping(_heaviest(graph, usable, np.bincount(component)[component]))
    if graph.unweighted:
        return graph
    tails, logs = graph.tails, np.log(graph.edge_weight)
    degree = np.maximum(graph.edge_counts, 1.0)
    # A weight is compared with the others at its two ends, and as much with its component's.
    totals, ends = sum_by(tails, logs, graph.n), sum_by(component, degree, count)
    usual = (totals / degree + (sum_by(component, totals, count) / ends)[component]) / 2
    logs -= (usual[tails] + usual[graph.indices]) / 2
    squares = sum_by(component, sum_by(tails, logs**2, graph.n), count)
    spread = np.maximum(np.sqrt(squares / ends), _LEAST_SPREAD)
    steps = np.rint(logs / spread[component][tails] / (HEAVINESS[1] - HEAVINESS[0]))
    grades = steps.astype(np.int32) + len(HEAVINESS) // 2
    return Graph.from_csr(graph.indptr, graph.indices, TEMPERED.take(grades, mode="clip"))


def _heaviest(graph: Graph, usable: Mask, peers: Offsets) -> Mask:
    """Mark the `usable` edges among the √n heaviest at either end, of a component's n nodes."""
    least = np.zeros(graph.n)
    for node in np.flatnonzero(graph.edge_counts**2 > peers).tolist():
        entries = slice(graph.indptr[node], graph.indptr[node + 1])
        row = graph.edge_weight[entries].compress(usable[entries])
        if (rank := len(row) - math.ceil(math.sqrt(peers[node]))) < 0:
            continue
        least[node] = np.partition(row, rank)[rank]
        # Ties stay, but a weight that a node has with everyone else says nothing.
        if len(row) == peers[node] - 1 and least[node] == row.min():
            heavier = row[row > least[node]]
            least[node] = heavier.min() if len(heavier) > 1 else 0
    kept = graph.edge_weight >= graph.by_entry(least)
    kept |= graph.edge_weight >= least[graph.indices]
    return kept & usable
