"""A pandas DataFrame as an adjacency matrix."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from nx_neo._core.typing import Reals

IF_BIPARTITE = (
    "If its rows and columns are the sides of a bipartite graph, pass "
    "`nx.bipartite.from_biadjacency_matrix(scipy.sparse.coo_array(G))`"
)


def read_frame(G: Any) -> tuple[list[Hashable], Reals]:
    """Return the row labels, and the matrix with its columns in their order."""
    if G.shape[0] != G.shape[1]:
        raise ValueError(
            f"G must be a square DataFrame, but its shape is {G.shape}. If its first column holds "
            "the nodes, pass `G.set_index(G.columns[0])`. If each row is an edge, pass "
            "`nx.from_pandas_edgelist(G, *G.columns[:2], edge_attr=list(G.columns[2:]) or None)`. "
            + IF_BIPARTITE
        )
    nodes = G.index.tolist()
    order = _column_order(nodes, G.columns.tolist())
    for label, dtype in G.dtypes.items():
        if dtype.kind not in "biuf":
            raise TypeError(
                f"column {label!r} of G must hold real numbers, not {dtype}: convert it with "
                ".astype(float)"
            )
    # The precision decides how much asymmetry is put down to rounding.
    precision = np.float32 if (G.dtypes == np.float32).all() else np.float64
    return nodes, G.to_numpy(precision, na_value=np.nan)[:, order]


def _column_order(rows: list[Hashable], columns: list[Hashable]) -> list[int]:
    """Return the position of each row's label among the columns."""
    if set(rows) != set(columns):  # read_csv parses the numbers in an index, but not in a header
        rows, columns = [str(row) for row in rows], [str(column) for column in columns]
    position = {label: i for i, label in enumerate(columns)}
    seen = set()
    for label in rows:
        if label in seen:
            raise ValueError(f"G has two rows labelled {label!r}, but each node needs its own")
        if label not in position:
            raise ValueError(
                f"G has a row labelled {label!r} but no such column. Rows and columns must name "
                "the same nodes: if they are in the same order, pass `G.set_axis(G.columns)`. "
                + IF_BIPARTITE
            )
        seen.add(label)
    return [position[label] for label in rows]
