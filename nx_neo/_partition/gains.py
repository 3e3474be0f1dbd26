"""The two things that local moving can raise: modularity, and the score of the multilevel start."""

from typing import NamedTuple, TypedDict

from nx_neo._core.typing import Floats


class Modularity(NamedTuple):
    """`chance` is, for each node, the resolution over the volume of the graph that it is in."""

    chance: Floats


class Scoring(TypedDict):
    """The parameters of the score in `_score.pxd`, and of the guard against giants."""

    nodes: float  # of the whole graph
    volume: float  # of the whole graph
    prior: float  # each community is scored as if it had this many more nodes, linked by chance
    giant: float  # the size past which a community takes only what clearly belongs to it
    majority: float  # the share of a node's degree above which it clearly belongs
    tie: float  # the normalized cut between two groups above which they clearly belong together
    size_penalty: float  # paid for each node by which any other merge swells such a giant


class Association(NamedTuple):
    """The sum of the groups' scores. `inner` is links(C, C) of each group, and moves update it."""

    scoring: Scoring
    inner: Floats
