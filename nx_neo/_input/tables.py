"""Tables and single columns of pandas, polars and any other library that Narwhals knows."""

from collections.abc import Hashable, Sequence
from reprlib import repr as brief
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_into_dataframe, is_into_series, is_pandas_like_dataframe

from nx_neo._core.typing import Offsets


def is_table(data: Any) -> bool:
    """Tell whether `data` is a DataFrame of any library."""
    return bool(is_into_dataframe(data))


def is_column(data: Any) -> bool:
    """Tell whether `data` is a Series of any library."""
    return bool(is_into_series(data))


def column_names(data: Any) -> list[Hashable] | None:
    """Return the names of a table's columns, or None for anything else."""
    if is_pandas_like_dataframe(data):  # whose names may repeat, which Narwhals refuses
        return list(data.columns)
    return list(nw.from_native(data, eager_only=True).columns) if is_table(data) else None


def columns_of(data: Any) -> list[nw.Series[Any]]:
    """Return the columns of a table, or a Series as the only one."""
    if is_column(data):
        return [nw.from_native(data, series_only=True)]
    if is_pandas_like_dataframe(data):
        return [nw.from_native(column, series_only=True) for _, column in data.items()]
    return list(nw.from_native(data, eager_only=True).iter_columns())


def index_of(column: nw.Series[Any]) -> list[Hashable] | None:
    """Return the labels of the rows, or None if the library has none."""
    index = nw.maybe_get_index(column)
    return None if index is None else index.tolist()


def rows_by_label(labels: Sequence[Hashable], nodes: Sequence[Hashable], name: str) -> Offsets:
    """Return each node's position among the `labels` of the argument `name`, or −1."""
    position = {label: i for i, label in enumerate(labels)}
    if len(position) < len(labels):
        twice = next(label for i, label in enumerate(labels) if position[label] != i)
        raise ValueError(f"{name} has two rows labelled {twice!r}, but each node needs its own")
    rows = np.array([position.get(node, -1) for node in nodes], np.int64)
    if (rows < 0).all():
        raise ValueError(
            f"{name} must be indexed by node, but its labels are {brief(labels)} and the nodes "
            f"of G are {brief(list(nodes))}. Label pandas rows that are in the order of the "
            "nodes with .set_axis(nodes)"
        )
    return rows
