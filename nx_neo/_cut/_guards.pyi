from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices

def match_duplicates(
    memberships: Memberships, similarity: float, matches: Indices, start: int, stop: int
) -> None: ...
