"""The rules that every move of the refiner obeys."""

from dataclasses import dataclass

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import NEAR_COPY, Memberships
from nx_neo._partition.giants import giant_size

# The papers' method keeps a member whose neighbours do not meet within this many further nodes of
# a search. On com-dblp an unbounded search takes a fifth of the call, and lowers the cut by 0.5%.
_REACH = 64
# To bound the time, a round of additions that leaves this share of its work undone is the last.
STALLED = 0.8


@dataclass(frozen=True, eq=False)
class Rules:
    """Keep the `budget` and the `sizes`, disconnect no community, and make no copies.

    The papers' method has no `open_pairs`, so any pair may change. A near copy counts as a copy,
    and unless `giants_may_grow`, a giant takes only the nodes that clearly belong to it.

    In a guided call only the `open_pairs` may change. Only equal sets count as copies, there is no
    limit on giants, and a node with one edge gets no second membership.
    """

    budget: Budget
    sizes: range = range(1, 1 << 62)
    open_pairs: Memberships | None = None
    giants_may_grow: bool = False

    @property
    def guided(self) -> bool:
        """Whether only the `open_pairs` may change."""
        return self.open_pairs is not None

    @property
    def most(self) -> int:
        """The greatest size of a community."""
        return min(self.sizes.stop - 1, self.budget.n)

    @property
    def giant(self) -> int:
        """The size from which a community takes only the nodes that clearly belong to it."""
        if self.guided or self.giants_may_grow:
            return self.most
        return giant_size(self.budget.n, self.budget.k, self.budget.total)

    @property
    def reach(self) -> int:
        """The nodes that may be searched to show that a member can leave without disconnecting."""
        return self.budget.n if self.guided else _REACH

    @property
    def similarity(self) -> float:
        """The Jaccard similarity above which two communities count as copies."""
        return 1 - 0.5 / self.budget.n if self.guided else NEAR_COPY


def no_room(k: int, most: int, total: int) -> ValueError:
    """Return the error for a budget that communities of at most `most` nodes cannot hold."""
    return ValueError(
        f"the {k:,} communities of max_size={most} have no room for the {total:,} memberships "
        "that alpha and beta call for: raise max_size or beta, or lower alpha"
    )
