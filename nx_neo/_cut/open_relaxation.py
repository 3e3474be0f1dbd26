"""LRSDP on the open pairs of a guided call, at a cost that follows their number.

The members that have no open pair cannot move, so those of each community are contracted to one
node, its core. Every cover keeps its cut under that contraction.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Indices, Mask
from nx_neo._cut.candidates import Candidates
from nx_neo._cut.objective import cut_kernel
from nx_neo._sdp.initialise import relax_on_support


def relax_open_nodes(
    graph: Graph, candidates: Candidates, open_nodes: Mask, budget: Budget, steps: int
) -> Memberships:
    """Relax the cover over the candidates of the `open_nodes`, and return it rounded."""
    state, pairs, workers = candidates.state, candidates.pairs, candidates.state.kernel.workers
    movable = open_nodes[pairs.points]
    support = pairs.subset(movable)
    support = replace(support, indptr=support.indptr[np.append(open_nodes, True)])
    held, links = candidates.held[movable], candidates.links[movable]
    start, in_cores = support.subset(held), pairs.subset(~movable)
    cores = np.flatnonzero(in_cores.sizes).astype(np.int32)

    among = graph.among(open_nodes, workers)
    to_cores = links - cut_kernel(among, workers).links(start, support)
    inside_cores = state.inner - sum_by(start.clusters, (links + to_cores)[held], budget.k)
    volumes = sum_by(in_cores.clusters, graph.degree[in_cores.points], budget.k)
    linked = np.flatnonzero(to_cores * in_cores.sizes[support.clusters])
    core_nodes = among.n + np.arange(len(cores), dtype=np.int32)
    nodes, ends = support.points[linked], among.n + np.searchsorted(cores, support.clusters[linked])
    tails = np.concatenate([among.tails, nodes, ends, core_nodes])
    heads = np.concatenate([among.indices, ends, nodes, core_nodes])
    weights = [among.edge_weight, to_cores[linked], to_cores[linked], inside_cores[cores]]
    size = among.n + len(cores)
    matrix = sp.csr_array((np.concatenate(weights), (tails, heads)), shape=(size, size))
    contracted = replace(
        Graph.from_matrix(matrix), degree=np.append(graph.degree[open_nodes], volumes[cores])
    )

    covered = max(budget.covered - int(np.count_nonzero(in_cores.counts)), 0) + len(cores)
    rounded = relax_on_support(
        cut_kernel(contracted, workers),
        _with_cores(start, cores),
        _with_cores(support, cores),
        Budget(contracted.n, budget.k, start.total + len(cores), covered),
        steps,
    )
    rows = rounded.indptr[: support.n + 1]
    return in_cores.union(
        Memberships(rows, rounded.clusters[: rows[-1]], budget.k).at_points(open_nodes)
    )


def _with_cores(pairs: Memberships, cores: Indices) -> Memberships:
    """Append one node for each core, which is in the community that `cores` names."""
    indptr = np.append(pairs.indptr, pairs.total + np.arange(1, len(cores) + 1))
    return Memberships(indptr, np.append(pairs.clusters, cores), pairs.k)
