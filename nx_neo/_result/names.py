"""Nodes and row labels as JSON values that come back equal. See docs/file-format.md."""

import datetime
import math
import re
import zoneinfo
from collections.abc import Hashable
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

import numpy as np

from nx_neo._core.extras import require

if TYPE_CHECKING:
    import pandas as pd

_PLAIN = (bool, int, float, str)
_AS_TEXT = "fcMm"  # NumPy's kinds for floats, complex numbers, dates and durations
# Of those kinds. NumPy's own parser takes far more, and fails on the rest in many ways.
_DTYPE = re.compile(r"(float|complex)\d+|(datetime|timedelta)64(\[([1-9]\d*)?[a-zA-Z]+\])?")
_YEAR_FIRST = re.compile(r"-?\d+-\d\d-\d\d\b")
# JSON would read the two surrogates around this place as one character.
_INSIDE_PAIR = re.compile("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")


def encode(value: Any) -> Any:
    """Return the JSON form of a number, a text, a NumPy scalar or a tuple of them."""
    if isinstance(value, tuple):
        return [encode(part) for part in value]
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()  # which leaves a long double as it is
    if type(value) is float and not math.isfinite(value):
        value = np.float64(value)
    if type(value) is str and _INSIDE_PAIR.search(value):
        return {"dtype": "str", "parts": _INSIDE_PAIR.split(value)}
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.bytes_):
        return {"dtype": "bytes", "text": value.decode("latin-1")}
    if isinstance(value, np.generic) and value.dtype.kind in _AS_TEXT:
        text = str(value.astype(np.int64) if value.dtype.kind == "m" else value)
        return {"dtype": value.dtype.name, "text": text}
    raise TypeError(f"{brief(value)} is of type {type(value).__name__}")


def decode(value: Any) -> Any:
    """Undo `encode`."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list):
        return tuple(map(decode, value))
    match value:
        case {"dtype": "bytes", "text": str(text)}:
            return np.bytes_(text.encode("latin-1"))
        case {"dtype": "str", "parts": list(parts)}:
            return "".join(parts)
        case {"dtype": str(dtype), "text": str(text)} if _DTYPE.fullmatch(dtype):
            return np.array(int(text) if np.dtype(dtype).kind == "m" else text, dtype)[()]
    raise ValueError(f"{brief(value)} is no number, text or tuple")


def encode_node(node: Hashable) -> Any:
    """Return `encode(node)`, or raise TypeError if it would not come back as an equal node."""
    try:
        encoded = encode(node)
        if encoded is not node and decode(encoded) != node:
            raise TypeError("NaN is not equal to itself")
    except TypeError as error:
        raise TypeError(
            f"cannot save the node {brief(node)}: {error}. Nodes must be integers, floats, text, "
            "NumPy scalars or tuples of them: nx.relabel_nodes(G, str) makes them text"
        ) from None
    return encoded


def encode_index(index: "pd.Index") -> list[dict[str, Any]]:
    """Return the levels of a pandas index, or raise TypeError if they would not come back."""
    levels = [_in_named_zone(index.get_level_values(level)) for level in range(index.nlevels)]
    try:
        encoded = [_encode_level(level) for level in levels]
        for level, back in zip(levels, map(_decode_level, encoded), strict=True):
            if not back.dropna().astype(object).equals(level.dropna().astype(object)):
                raise TypeError(f"labels of dtype {level.dtype} would come back changed")
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"cannot save row_labels: {error}. Give the DataFrame an index of numbers, text or "
            "pandas dates, such as frame.index.map(str)"
        ) from None
    return encoded


def decode_index(levels: list[dict[str, Any]]) -> "pd.Index":
    """Undo `encode_index`."""
    pandas = require("pandas", "pandas", "Loading a cover with row_labels")
    decoded = [_decode_level(level) for level in levels]
    return decoded[0] if len(decoded) == 1 else pandas.MultiIndex.from_arrays(decoded)


def _encode_level(level: "pd.Index") -> dict[str, Any]:
    if level.dtype.name == "category":
        values: dict[str, Any] = {"categories": _encode_level(_in_named_zone(level.categories))}
        values |= {"ordered": bool(level.ordered), "values": level.codes.tolist()}
    else:
        is_time = level.dtype.kind in "Mm" or level.dtype.name.startswith("period")
        pairs = zip(level, level.isna(), strict=True)
        values = {"values": [None if gap else encode(str(x) if is_time else x) for x, gap in pairs]}
    name = None if level.name is None else encode(level.name)
    return {"name": name, "dtype": level.dtype.name, **values}


def _in_named_zone(level: "pd.Index") -> "pd.Index":
    """Move dates to a zone that pandas can read by name: their IANA one or offset, or else UTC."""
    if (zone := getattr(level.dtype, "tz", None)) is None:
        return level
    name = re.sub(r"tzfile\('(?:.*zoneinfo/)?(.*)'\)", r"\1", str(zone))  # dateutil shows a path
    if name in zoneinfo.available_timezones():
        return level.tz_convert(name)
    return level.tz_convert(datetime.timezone(zone.utcoffset(None) or datetime.timedelta(0)))


def _decode_level(level: dict[str, Any]) -> "pd.Index":
    pandas = require("pandas", "pandas", "Loading a cover with row_labels")
    name, *values = (None if x is None else decode(x) for x in [level["name"], *level["values"]])
    if level["dtype"] == "category":
        categories = _decode_level(level["categories"])
        labels = pandas.Categorical.from_codes(values, categories, level["ordered"])
        return pandas.Index(labels, name=name)
    if str(level["dtype"]).startswith("datetime64"):
        for date in filter(None, values):
            if not _YEAR_FIRST.match(date):  # or pandas would guess at 02/01/2024
                raise ValueError(f"labels of a date's dtype must be like 2024-01-31, not {date!r}")
    try:
        return pandas.Index(values, dtype=level["dtype"], name=name, tupleize_cols=False)
    except Exception as error:  # pandas passes on whatever its parsers of dtypes raise
        raise ValueError(f"labels cannot have the dtype {brief(level['dtype'])}: {error}") from None
