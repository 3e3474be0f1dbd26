from collections.abc import Hashable, Iterable
from typing import Any

from nx_neo._core.typing import Floats, Indices

def read_edges(
    rows: Iterable[Any],
    nodes: list[Hashable],
    weight: Hashable | None,
    multigraph: bool,
    directed: bool,
) -> tuple[Indices, Indices, Floats, bool, set[Hashable]]: ...
