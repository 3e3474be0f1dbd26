"""A cover as pandas tables."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Reals
from nx_neo._input.communities import member_rows
from nx_neo._input.graphs import read_graph
from nx_neo._input.tables import column_names
from nx_neo._input.vectors import read_vectors
from nx_neo._neo.euclidean import SparseEuclidean, euclidean
from nx_neo._result.record import Record
from nx_neo._scores import links
from nx_neo._scores.leaders import TOP_MEMBERS, leading_members
from nx_neo._scores.significance import p_values

if TYPE_CHECKING:
    import pandas as pd

_TOP_COLUMNS = 5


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
            raise ValueError(
                "this cover has no confidence, which a guided neo_cover gives. There is none for "
                "an unguided call, for the levels of a hierarchy other than neo_cover's, for "
                "vectors, or for a Cover made from sets: leave out confidence=True"
            )
        table["confidence"] = column(record.confidence, np.nan)
    if row_labels:
        if record.row_labels is None:
            raise ValueError("this cover has no row_labels: only clustering a DataFrame gives them")
        table.index = record.row_labels[rows]
    return table


def summary_table(communities: list[set[Any]], G: Any, weight: Hashable | None) -> "pd.DataFrame":
    """Return a row for each community of a graph."""
    pandas = require("pandas", "pandas", "Cover.summary")
    nodes, graph = read_graph(G, weight)
    A, members = graph.matrix(), member_rows(communities, nodes)
    size = np.diff(members.indptr).astype(np.int64)
    top = leading_members(A, members, TOP_MEMBERS)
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


def holds_vectors(record: Record, data: Any) -> bool:
    """Tell the rows that a cover may be of from a graph, whose matrix is square."""
    if hasattr(data, "adj") or len(shape := np.shape(data)) != 2:
        return False
    if record.centers is not None:
        return bool(shape[0] != shape[1] or shape[1] == record.centers.shape[1])
    return shape[0] != shape[1] and list(record.nodes) == list(range(shape[0]))


def cluster_table(record: Record, X: Any) -> "pd.DataFrame":
    """Return a row for each cluster of the rows of `X`."""
    pandas = require("pandas", "pandas", "Cover.summary")
    pairs, vectors = record.memberships, read_vectors(X, "X")
    if vectors.shape[0] != pairs.n:
        raise ValueError(
            f"X must have the {pairs.n:,} rows that were clustered, not {vectors.shape[0]:,}"
        )
    if hasattr(X, "iloc") and not (record.row_labels is None or record.row_labels.equals(X.index)):
        raise ValueError("X must have the index that was clustered: pass X.loc[cover.row_labels]")
    names = column_names(X) or range(vectors.shape[1])
    top = [
        {names[column]: round(score, 2) for column, score in telling}
        for telling in _telling_columns(vectors, pairs)
    ]
    columns = {
        "size": pairs.sizes,
        "shared": np.bincount(pairs.clusters[pairs.counts[pairs.points] > 1], minlength=pairs.k),
        "top_columns": pandas.Series(top, dtype=object),
    }
    return pandas.DataFrame(columns).rename_axis("community")


def _telling_columns(X: Any, pairs: Memberships) -> Iterator[list[tuple[int, float]]]:
    """Yield the columns in which each cluster's mean is most unusual, and by how many deviations.

    Outliers have no say in what is usual, or one of them could hide a column.
    """
    if not pairs.total:
        return
    covered = pairs.counts > 0
    pairs = pairs.of_points(covered)
    geometry = euclidean(X[covered].astype(np.float64), np.ones(pairs.n), Workers())
    usual = geometry.X.mean(axis=0)
    spreads = np.sqrt(np.maximum((geometry.X * geometry.X).mean(axis=0) - usual * usual, 0))
    scores = (geometry.fit(pairs).means - usual) / np.where(spreads > 0, spreads, np.inf)
    columns = geometry.columns if isinstance(geometry, SparseEuclidean) else np.arange(X.shape[1])
    for row in scores:
        top = np.argsort(-np.abs(row), kind="stable")[:_TOP_COLUMNS]
        yield [(int(columns[j]), float(row[j])) for j in top if round(row[j], 2)]
