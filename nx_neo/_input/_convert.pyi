from collections.abc import Hashable
from typing import Any

from nx_neo._core.typing import Floats, Indices

def read_edges(
    G: Any, nodes: list[Hashable], weight: Hashable | None
) -> tuple[Indices, Indices, Floats, bool, set[Hashable]]: ...
