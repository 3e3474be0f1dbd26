"""A cover as pandas tables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.typing import Floats, Reals
from nx_neo._input.graphs import read_graph
from nx_neo._result.record import Record
from nx_neo._scores import links
from nx_neo._scores.significance import p_values

if TYPE_CHECKING:
    import pandas as pd

_TOP_MEMBERS = 5


def membership_table(record: Record, confidence: bool, row_labels: bool) -> "pd.DataFrame":
    """Return a row for each membership, and one for each outlier."""
    pandas = require("pandas", "pandas", "Cover.to_pandas")
    pairs = record.memberships
    rows = np.repeat(np.arange(pairs.n, dtype=np.int64), np.maximum(pairs.counts, 1))
    is_member = pairs.counts[rows] > 0

    def column(values: Reals | None, of_outliers: float) -> Floats:
        filled = np.full(len(rows), of_outliers, np.float64)
        filled[is_member] = np.nan if values is None else values
        return filled

    # Left to itself, pandas would turn the nodes 1 and 2.5 into 1.0 and 2.5.
    mixed = len(set(map(type, record.nodes))) > 1
    table = pandas.DataFrame(
        {
            "node": pandas.Series(record.named(rows), dtype=object if mixed else None),
            "community": column(pairs.clusters.astype(np.float64), -1).astype(np.int64),
            "strength": column(record.strength, 0),
        }
    )
    if confidence:
        if record.confidence is None:
            raise ValueError("this cover has no confidence: only a guided neo_cover gives one")
        table["confidence"] = column(record.confidence, np.nan)
    if row_labels:
        if record.row_labels is None:
            raise ValueError("this cover has no row_labels: only clustering a DataFrame gives them")
        table.index = record.row_labels[rows]
    return table


def summary_table(communities: list[set[Any]], G: Any, weight: Hashable | None) -> "pd.DataFrame":
    """Return a row for each community."""
    pandas = require("pandas", "pandas", "Cover.summary")
    from nx_neo._input.communities import member_rows

    nodes, graph = read_graph(G, weight, signed=True)
    A, members = graph.matrix(), member_rows(communities, nodes)
    size = np.diff(members.indptr).astype(np.int64)
    top = links.best_connected(A, members, _TOP_MEMBERS)
    columns = {
        "size": size,
        "shared": links.count_shared(members),
        "conductance": links.conductances(A, members),
        "density": links.ratio(
            links.inner_edges(links.edges_from(A, 0), members), size * (size - 1) / 2, 0
        ),
        "significance": p_values(A, members),
        "top_members": pandas.Series([[nodes[i] for i in rows] for rows in top], dtype=object),
    }
    return pandas.DataFrame(columns).rename_axis("community")
