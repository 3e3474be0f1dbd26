from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Offsets

def count_pairs(cover: Memberships, listed: int, twins: Offsets) -> Offsets: ...
