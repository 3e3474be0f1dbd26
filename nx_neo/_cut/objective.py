"""The extended normalized cut, as an objective of weighted kernel NEO-K-Means."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.threads import Workers
from nx_neo._neo.sparse import SparseKernel


def cut_kernel(graph: Graph, workers: Workers) -> SparseKernel:
    """Return the kernel D⁻¹AD⁻¹ with weights D, of a graph without isolated nodes."""
    matrix = graph.indptr, graph.indices, graph.edge_weight
    return SparseKernel(*matrix, graph.degree, np.zeros(graph.n), workers, offset=1.0)
