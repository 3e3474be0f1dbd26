"""The result of the search: communities, and how far they can be trusted."""

from dataclasses import dataclass
from enum import Enum, auto

from nx_neo._core.soft_cover import SoftCover

# What the model charges for overlap around a partition, in nats for each edge and each unit of
# log(memberships). In a social graph, further memberships would otherwise soak up whatever the
# partition leaves over. Mean F1 on real graphs is level from 0.3 to 1.5, and 0.005 lower at 0.
OVERLAP_COST = 0.3


class Basis(Enum):
    """What communities rest on."""

    PARTITION = auto()  # the tree's choice, which the model bears out
    MODEL = auto()  # the model's own search, for heavy overlap or faint communities
    BOTTLENECKS = auto()  # well separated, but only as chance makes them in a sparse graph
    NOTHING = auto()  # chance explains the graph, so it is one community


@dataclass(frozen=True, eq=False)
class Found:
    """Communities, and what most of them rest on."""

    cover: SoftCover
    basis: Basis

    @property
    def overlap_cost(self) -> float:
        """What the model should charge for overlap, at any scale of this graph."""
        return 0.0 if self.basis is Basis.MODEL else OVERLAP_COST
