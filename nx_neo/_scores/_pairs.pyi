from nx_neo._core.typing import Offsets

def count_pairs(
    indptr: Offsets,
    communities: Offsets,
    listed: int,
    twins: Offsets,
    start: int,
    stop: int,
    offsets: Offsets,
    members: Offsets,
    shared: Offsets,
    met: Offsets,
    own: Offsets,
    table: Offsets,
) -> None: ...
