"""Node features, in any accepted form, as matrices with a row for each node."""

import sys
from collections.abc import Collection, Hashable, Mapping, Sequence
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Floats, Mask, Offsets

_FORMS = (
    "a list of node attribute names, a DataFrame indexed by node, or a matrix with a row for each "
    "node"
)


def read_features(
    G: Any, features: Any, nodes: Sequence[Hashable], places: Offsets | None
) -> list[Floats | sp.csr_array]:
    """Return new matrices whose rows follow `nodes`, among which G's node i is `places[i]`.

    Numbers are standardised and tags are weighted by TF-IDF. What is missing is 0.
    """
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(features, pandas.DataFrame | pandas.Series):
        return _read_frame(pandas.DataFrame(features), nodes)
    if isinstance(features, str):
        raise TypeError(f"features must be {_FORMS}: pass [{features!r}]")
    if isinstance(features, list | tuple) and all(isinstance(x, Hashable) for x in features):
        return [_read_column(name, _attribute(G, name, nodes), nodes) for name in features]
    return [_read_matrix(features, nodes, places)]


def _attribute(G: Any, name: Hashable, nodes: Sequence[Hashable]) -> list[Any]:
    if not isinstance(G, nx.Graph):
        raise TypeError(
            "features names node attributes, which only a networkx graph has: pass a DataFrame "
            "or a matrix"
        )
    values = dict(G.nodes(data=True))
    if nodes and not any(name in data for data in values.values()):
        names = sorted({key for data in values.values() for key in data}, key=repr)
        raise ValueError(
            f"features names {name!r}, which no node of G has. Its node attributes are "
            f"{brief(names)}"
        )
    return [values[node].get(name) for node in nodes]


def _read_frame(frame: Any, nodes: Sequence[Hashable]) -> list[Floats | sp.csr_array]:
    labels = frame.index.tolist()
    position = {label: i for i, label in enumerate(labels)}
    if len(position) < len(labels):
        twice = next(label for i, label in enumerate(labels) if position[label] != i)
        raise ValueError(f"features has two rows labelled {twice!r}, but each node needs its own")
    rows = [position.get(node, -1) for node in nodes]
    if max(rows, default=0) < 0:
        raise ValueError(
            f"features must be indexed by node, but its labels are {brief(labels)} and the nodes "
            f"of G are {brief(list(nodes))}"
        )
    blocks: list[Floats | sp.csr_array] = []
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], bool)
    if numeric.any():
        numbers = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)[rows]
        numbers[np.less(rows, 0)] = np.nan
        blocks.append(_standardised(numbers, nodes))
    for name, column in frame.iloc[:, ~numeric].items():
        values = [*column.tolist(), None]
        category = column.dtype.name == "category"
        read = _read_tags if category else _read_column
        blocks.append(read(name, [values[row] for row in rows], nodes))
    return blocks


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
    if matrix.dtype.kind not in "biuf":
        raise TypeError(
            f"a matrix of features must hold real numbers, not {matrix.dtype}: pass text and "
            "tags in a DataFrame"
        )
    if matrix.shape[0] != len(nodes):
        raise ValueError(f"features has {matrix.shape[0]:,} rows, but G has {len(nodes):,} nodes")
    order = np.arange(len(nodes)) if places is None else np.argsort(places)
    matrix = matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)
    if not sp.issparse(matrix):
        numbers = np.ma.filled(matrix[order].astype(np.float64, copy=False), np.nan)
        return _standardised(np.asarray(numbers), nodes)
    counts = sp.csr_array(matrix, dtype=np.float64)[order]
    counts.sum_duplicates()
    _check_finite(
        np.repeat(range(len(nodes)), np.diff(counts.indptr))[np.isinf(counts.data)], nodes
    )
    counts.data[np.isnan(counts.data)] = 0
    counts.eliminate_zeros()
    return _tf_idf(counts)


def _read_column(
    name: Hashable, values: list[Any], nodes: Sequence[Hashable]
) -> Floats | sp.csr_array:
    """Read numbers, embeddings, or else tags."""
    known = [i for i, value in enumerate(values) if not _is_missing(value)]
    given = [values[i] for i in known]
    if not (all(isinstance(value, Real) for value in given) or _are_embeddings(given)):
        return _read_tags(name, values, nodes)
    lengths = [np.size(value) for value in given] or [1]
    for i, length in zip(known, lengths, strict=False):
        if length != lengths[0]:
            raise ValueError(
                f"the feature {name!r} has {lengths[0]} numbers for the node {nodes[known[0]]!r} "
                f"but {length} for {nodes[i]!r}. If they are tags, pass them as sets"
            )
    numbers = np.full((len(nodes), lengths[0]), np.nan)
    numbers[known] = np.array(given, np.float64).reshape(len(known), lengths[0])
    return _standardised(numbers, nodes)


def _are_embeddings(values: list[Any]) -> bool:
    """Whether all are sequences of numbers. Lists of whole numbers only are lists of tags."""
    fractions = False
    for value in values:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim == 1:
            fractions |= value.dtype.kind in "bf"
        elif isinstance(value, list | tuple):
            kinds = set(map(type, value)) - {type(None)}
            if not all(issubclass(kind, Real) for kind in kinds):
                return False
            fractions |= not all(issubclass(kind, Integral) for kind in kinds)
        else:
            return False
    # A tag is not listed twice, so equally long lists that repeat a number are counts.
    return fractions or (
        len(set(map(len, values))) == 1 and any(len(set(value)) < len(value) for value in values)
    )


def _read_tags(name: Hashable, values: list[Any], nodes: Sequence[Hashable]) -> sp.csr_array:
    tags = []
    for node, value in zip(nodes, values, strict=True):
        several = isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)
        try:
            tags.append({tag for tag in (value if several else [value]) if not _is_missing(tag)})
        except TypeError:
            raise TypeError(
                f"the feature {name!r} is {brief(value)} for the node {node!r}, but it must be a "
                "text, a number or a flat collection of them"
            ) from None
    # A set's order differs between processes.
    column = {tag: j for j, tag in enumerate(sorted(set().union(*tags), key=repr))}
    entries = np.array([column[tag] for own in tags for tag in own], np.int64)
    starts = np.cumsum([0, *map(len, tags)], dtype=np.int64)
    matrix = sp.csr_array((np.ones(len(entries)), entries, starts), (len(nodes), len(column)))
    return _tf_idf(matrix.sorted_indices())


def _is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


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
