"""A cover as a JSON file. See docs/file-format.md."""

import json
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike, NDArray

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Reals
from nx_neo._result import names
from nx_neo._result.disk import write_whole
from nx_neo._result.record import Record

FORMAT, VERSION = "nx_neo.Cover", 1


def write(record: Record, path: Path) -> None:
    """Save with a line for each field."""
    fields = _to_fields(record).items()
    lines = (f'"{key}": {json.dumps(value, allow_nan=False)}' for key, value in fields)
    write_whole(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode("ascii"))


def read(path: Path) -> Record:
    """Load a file, checking all of it, since compiled code will trust the result."""
    try:
        fields = json.loads(path.read_bytes())
    except (RecursionError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or is not a JSON file: {error}") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ValueError(f'{path} is not a saved Cover: it lacks "format": "{FORMAT}"')
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this nx_neo reads up to version "
            f"{VERSION}: install a newer nx_neo"
        )
    try:
        _require(type(version) is int and version >= 1, "version must be a positive integer")
        return _from_fields(fields)
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it lacks {error}") from None
    except (OverflowError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _to_fields(record: Record) -> dict[str, Any]:
    pairs, centers, labels = record.memberships, record.centers, record.row_labels
    columns = pairs.matrix(np.arange(pairs.total, dtype=np.int64)).tocsc()

    def by_community(values: NDArray[Any] | None) -> list[list[Any]] | None:
        if values is None:
            return None
        flat = values[columns.data].tolist()
        return [flat[start:stop] for start, stop in pairwise(columns.indptr.tolist())]

    return {
        "format": FORMAT,
        "version": VERSION,
        "nodes": [names.encode_node(node) for node in record.nodes],
        "communities": by_community(pairs.points),
        "strength": by_community(record.strength),
        "confidence": by_community(record.confidence),
        "degree": None if record.degree is None else record.degree.tolist(),
        "alpha": record.alpha,
        "beta": record.beta,
        "history": None if record.history is None else names.encode(record.history),
        "converged": record.converged,
        "parents": record.parents,
        "centers": None if centers is None else centers.tolist(),
        "centers_dtype": None if centers is None else centers.dtype.name,
        "row_labels": None if labels is None else names.encode_index(labels),
    }


def _from_fields(fields: dict[str, Any]) -> Record:
    _require(isinstance(fields["nodes"], list), "nodes must be a list")
    nodes = [names.decode(node) for node in fields["nodes"]]
    _require(len(set(nodes)) == len(nodes), "a node is listed twice")
    places = _read_communities(fields, len(nodes))
    k = places.shape[1]

    def by_pair(key: str) -> Floats | None:
        if fields[key] is None:
            return None
        values, sizes = _read_lists(fields[key], key, np.float64)
        _require(sizes == list(map(len, fields["communities"])), f"{key} must match communities")
        _require(((values >= 0) & (values <= 1 + 1e-6)).all(), f"{key} must be from 0 to 1")
        return np.asarray(values[places.data])

    history, parents, labels = fields["history"], fields["parents"], fields["row_labels"]
    if (degree := fields.get("degree")) is not None:
        degree = _read_numbers(degree, "degree", np.float64)
        _require(len(degree) == len(nodes) and (degree >= 0).all(), "degree must match nodes")
    if history is not None:
        history = names.decode(history)
        numbers = isinstance(history, tuple) and all(isinstance(x, int | float) for x in history)
        _require(numbers and history, "history must be a list of one or more numbers")
        history = tuple(map(float, history))
    if parents is not None:
        parents = tuple(_read_numbers(parents, "parents", np.int64).tolist())
        _require(len(parents) == k and min(parents, default=0) >= 0, f"parents must be {k} places")
    if labels is not None:
        _require(isinstance(labels, list) and labels, "row_labels must be a list of levels")
        labels = names.decode_index(labels)
        _require(len(labels) == len(nodes), "row_labels must match nodes")
    _require(isinstance(fields["converged"], bool | None), "converged must be true, false or null")
    alpha, beta = _read_numbers([fields["alpha"], fields["beta"]], "alpha and beta", np.float64)
    return Record(
        nodes,
        Memberships.from_matrix(places),
        float(alpha),
        float(beta),
        strength=by_pair("strength"),
        confidence=by_pair("confidence"),
        history=history,
        converged=fields["converged"],
        centers=_read_centers(fields, k),
        parents=parents,
        row_labels=labels,
        degree=degree,
    )


def _read_communities(fields: dict[str, Any], n: int) -> sp.csr_array:
    """Return the n×k matrix that holds each membership's place in the file."""
    rows, sizes = _read_lists(fields["communities"], "communities", np.int64)
    _require(((rows >= 0) & (rows < n)).all(), f"communities must hold numbers from 0 to {n - 1}")
    entries = np.arange(len(rows), dtype=np.int64), rows, np.cumsum([0, *sizes], dtype=np.int64)
    places = sp.csc_array(entries, shape=(n, len(sizes))).tocsr()
    _require(places.has_canonical_format, "a community lists a node twice")
    return places


def _read_centers(fields: dict[str, Any], k: int) -> Reals | None:
    if fields["centers"] is None:
        return None
    values, sizes = _read_lists(fields["centers"], "centers", np.float64)
    _require(len(sizes) == k and len(set(sizes)) == 1, f"centers must be {k} equally long lists")
    _require(fields["centers_dtype"] in ("float32", "float64"), "centers_dtype is unknown")
    return values.reshape(k, sizes[0]).astype(fields["centers_dtype"])


def _read_lists(lists: Any, key: str, dtype: DTypeLike) -> tuple[NDArray[Any], list[int]]:
    """Return lists of numbers as one array, and their lengths."""
    nested = isinstance(lists, list) and all(isinstance(part, list) for part in lists)
    _require(nested, f"{key} must be a list of lists")
    return _read_numbers(list(chain.from_iterable(lists)), key, dtype), list(map(len, lists))


def _read_numbers(values: Any, key: str, dtype: DTypeLike) -> NDArray[Any]:
    # NumPy alone would read "1", true and 1.5 as the integer 1.
    allowed, what = ({int}, "integers") if dtype is np.int64 else ({int, float}, "finite numbers")
    problem = f"{key} must hold {what}"
    _require(isinstance(values, list) and set(map(type, values)) <= allowed, problem)
    numbers = np.array(values, dtype)
    _require(np.isfinite(numbers).all(), problem)
    return numbers


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
