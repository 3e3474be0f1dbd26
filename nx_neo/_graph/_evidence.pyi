from nx_neo._engine.memberships import Memberships
from nx_neo._graph.level import Level
from nx_neo._typing import Floats, Indices

def weigh_memberships(
    graph: Level,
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
