"""Node features, in any accepted form, as matrices with a row for each node."""

from collections.abc import Collection, Hashable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

import narwhals as nw
import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._core.warnings import warn
from nx_neo._input import tables
from nx_neo._input.graphs import Reweighted
from nx_neo._input.tags import node_attribute, tag_matrix
from nx_neo._input.values import as_numbers, is_missing

_FORMS = "a list of node attribute names, a DataFrame, or a matrix with a row for each node"
# A column is no category if this share of its values are distinct, among enough of them to tell.
_DISTINCT, _ENOUGH = 0.9, 10


def read_features(
    G: Any, features: Any, nodes: Sequence[Hashable], places: Offsets | None
) -> list[Floats | sp.csr_array]:
    """Return new matrices whose rows follow `nodes`, among which G's node i is `places[i]`.

    Numbers are standardised and tags are weighted by TF-IDF. What is missing is 0.
    """
    if tables.is_table(features) or tables.is_column(features):
        return _read_table(tables.columns_of(features), nodes, places)
    if isinstance(features, str):
        raise TypeError(f"features must be {_FORMS}: pass [{features!r}]")
    if isinstance(features, list | tuple) and all(isinstance(x, Hashable) for x in features):
        G = G.graph if isinstance(G, Reweighted) else G
        columns = ((name, node_attribute(G, name, "features names")) for name in features)
        return [_read_column(name, [*map(by_node.get, nodes)], nodes) for name, by_node in columns]
    return [_read_matrix(features, nodes, places)]


def _read_table(
    columns: list[nw.Series[Any]], nodes: Sequence[Hashable], places: Offsets | None
) -> list[Floats | sp.csr_array]:
    """Match the rows to the nodes by the index, or by position where the library has none."""
    if not columns:
        return []
    if (labels := tables.index_of(columns[0])) is None:
        rows = _rows_by_position(len(columns[0]), nodes, places)
    else:
        rows = tables.rows_by_label(labels, nodes, "features")
    numeric, blocks = [], []
    for column in columns:
        category = column.dtype in (nw.Categorical, nw.Enum)
        if not category and (array := column.to_numpy()).ndim == 1 and array.dtype.kind in "biuf":
            numeric.append(array[rows])
        else:
            values = [*column.to_list(), None]
            read = _read_tags if category else _read_column
            blocks.append(read(column.name, [values[row] for row in rows], nodes))
    if not numeric:
        return blocks
    numbers = np.column_stack(numeric).astype(np.float64, copy=False)
    numbers[rows < 0] = np.nan
    return [_standardised(numbers[:, numbers.any(axis=0)], nodes), *blocks]


def _rows_by_position(count: int, nodes: Sequence[Hashable], places: Offsets | None) -> Offsets:
    if count != len(nodes):
        raise ValueError(f"features has {count:,} rows, but G has {len(nodes):,} nodes")
    return np.arange(count, dtype=np.int64) if places is None else np.argsort(places)


def _read_matrix(
    features: Any, nodes: Sequence[Hashable], places: Offsets | None
) -> Floats | sp.csr_array:
    try:
        matrix = features if sp.issparse(features) else np.asanyarray(features)
    except ValueError:
        raise ValueError("the rows of features differ in length") from None
    if matrix.ndim not in (1, 2):
        found = f"an array of shape {matrix.shape}" if matrix.ndim else type(features).__name__
        raise TypeError(f"features must be {_FORMS}, not {found}")
    order = _rows_by_position(matrix.shape[0], nodes, places)
    matrix = matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)
    if matrix.dtype.kind not in "biuf":
        converted: list[Any] = [as_numbers(column) for column in matrix.T]
        if any(column is None for column in converted):
            raise TypeError(
                f"a matrix of features must hold real numbers, not {matrix.dtype}: pass text and "
                "tags in a DataFrame"
            )
        matrix = np.reshape(converted, matrix.shape[::-1]).T
    # Empty columns, of which hashed words leave a million, are dropped before they cost anything.
    if not sp.issparse(matrix):
        used = matrix[np.ix_(order, np.flatnonzero(np.asarray(matrix).any(axis=0)))]
        numbers = np.ma.filled(used.astype(np.float64, copy=False), np.nan)
        return _standardised(np.asarray(numbers), nodes)
    counts = sp.csr_array(matrix, dtype=np.float64)[order]
    counts.sum_duplicates()
    _check_finite(
        np.repeat(range(len(nodes)), np.diff(counts.indptr))[np.isinf(counts.data)], nodes
    )
    counts.data[np.isnan(counts.data)] = 0
    counts.eliminate_zeros()
    used, columns = np.unique(counts.indices, return_inverse=True)
    return _tf_idf(sp.csr_array((counts.data, columns, counts.indptr), (len(nodes), len(used))))


def _read_column(
    name: Hashable, values: list[Any], nodes: Sequence[Hashable]
) -> Floats | sp.csr_array:
    """Read quantities, embeddings, or else tags."""
    if (quantities := as_numbers(values)) is not None:
        return _standardised(quantities[:, None], nodes)
    known = [i for i, value in enumerate(values) if not is_missing(value)]
    given = [values[i] for i in known]
    if not _are_embeddings(given):
        _warn_if_distinct(name, given)
        return _read_tags(name, values, nodes)
    lengths = list(map(len, given))
    for i, length in zip(known, lengths, strict=True):
        if length != lengths[0]:
            raise ValueError(
                f"the feature {name!r} has {lengths[0]} numbers for the node {nodes[known[0]]!r} "
                f"but {length} for {nodes[i]!r}. If they are tags, pass them as sets"
            )
    numbers = np.full((len(nodes), lengths[0]), np.nan)
    numbers[known] = np.array(given, np.float64)
    return _standardised(numbers, nodes)


def _are_embeddings(values: list[Any]) -> bool:
    """Whether all are sequences of numbers. Lists of whole numbers only are lists of tags."""
    fractions = False
    for value in values:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim == 1:
            fractions |= value.dtype.kind in "bf"
        elif isinstance(value, list | tuple):
            kinds = set(map(type, value)) - {type(None)}
            if not all(issubclass(kind, Real | Decimal) for kind in kinds):
                return False
            fractions |= not all(issubclass(kind, Integral) for kind in kinds)
        else:
            return False
    # A tag is not listed twice, so equally long lists that repeat a number are counts.
    return fractions or (
        len(set(map(len, values))) == 1 and any(len(set(value)) < len(value) for value in values)
    )


def _warn_if_distinct(name: Hashable, values: list[Any]) -> None:
    """Warn of free text, names, or numbers that are written as text: no two nodes share those."""
    texts = [value for value in values if isinstance(value, str | bytes)]
    single = [v for v in values if isinstance(v, str | bytes) or not isinstance(v, Collection)]
    distinct = len({value for value in single if isinstance(value, Hashable)})
    if len(values) >= _ENOUGH and distinct >= _DISTINCT * len(values):
        warn(
            f"the feature {name!r} has values such as {brief((texts or single)[0])}, so each value "
            f"is a category. But {distinct:,} of its {len(values):,} values are distinct, so it "
            "says almost nothing. Pass free text as a list of words for each node, as "
            "text.lower().split() gives, and convert numbers or dates to one type, with None for "
            "what is missing"
        )


def _read_tags(name: Hashable, values: list[Any], nodes: Sequence[Hashable]) -> sp.csr_array:
    return _tf_idf(tag_matrix(nodes, values, f"the feature {name!r}")[1].astype(np.float64))


def _standardised(numbers: Floats, nodes: Sequence[Hashable]) -> Floats:
    """Give each column mean 0 and variance 1, in place. A constant column becomes 0."""
    _check_finite(np.flatnonzero(np.isinf(numbers).any(axis=1)), nodes)
    missing: Mask = np.isnan(numbers)
    count = np.maximum(len(numbers) - missing.sum(axis=0), 1)
    numbers[missing] = 0
    numbers /= _or_one(abs(numbers).max(axis=0, initial=0))  # so that no square overflows
    numbers -= numbers.sum(axis=0) / count
    numbers[missing] = 0
    numbers /= _or_one(np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / count))
    return numbers


def _tf_idf(counts: sp.csr_array) -> sp.csr_array:
    """Weigh each column by its rarity, and give each row length 1, in place."""
    n, lengths = counts.shape[0], np.diff(counts.indptr)
    counts.data /= abs(counts.data).max(initial=0)
    counts.data *= 1 + np.log(n / np.bincount(counts.indices)[counts.indices])
    counts.data /= np.repeat(_or_one(np.sqrt(counts.power(2).sum(axis=1))), lengths)
    return counts


def _or_one(scale: Floats) -> Floats:
    return np.where(scale > 0, scale, 1.0)


def _check_finite(infinite_rows: Offsets, nodes: Sequence[Hashable]) -> None:
    if len(infinite_rows):
        raise ValueError(
            f"features has an infinite value for the node {nodes[infinite_rows[0]]!r}: "
            "write a missing value as NaN"
        )
