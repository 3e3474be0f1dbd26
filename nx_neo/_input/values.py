"""What a single value of a node is: missing, a quantity, or a tag."""

import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats


def is_missing(value: object) -> bool:
    """Tell None, and the NaN, NaT or NA of any type."""
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(value != value)
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def as_numbers(values: Sequence[Any]) -> Floats | None:
    """Return the values on one scale, if all are numbers, all are dates or all are durations.

    A missing value becomes NaN.
    """
    numbers, kinds = np.full(len(values), np.nan), set()
    for i, value in enumerate(values):
        if not is_missing(value):
            if (quantity := _quantity(value)) is None:
                return None
            kind, numbers[i] = quantity
            kinds.add(kind)
    return numbers if len(kinds) < 2 else None


def _quantity(value: Any) -> tuple[str, float] | None:
    """Return the kind of a quantity and its size. Time is in seconds, and UTC if it has no zone."""
    value = getattr(value, "start_time", value)  # of a pandas Period
    match value:
        case np.timedelta64():  # NumPy counts it among the integers, whatever its unit
            return "duration", float(value.astype("m8[us]").astype(np.float64)) / 1e6
        case np.datetime64():
            return "date", float(value.astype("M8[us]").astype(np.float64)) / 1e6
        case Real() | Decimal():
            return "number", float(value)
        case timedelta():
            return "duration", value.total_seconds()
        case datetime():
            return "date", (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
        case date():
            return _quantity(datetime.combine(value, time()))
        case time():
            return _quantity(datetime.combine(date(1970, 1, 1), value))
    return None
