from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices

def weigh_memberships(
    graph: Graph,
    memberships: Memberships,
    homes: Indices,
    rewards: Floats,
    priors: Floats,
    choices: Indices,
    links: Floats,
    evidence: Floats,
    start: int,
    stop: int,
) -> None: ...
