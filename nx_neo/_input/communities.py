"""Any list of node collections as a sparse indicator matrix."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set, Sized
from numbers import Integral
from reprlib import repr as brief
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, TypeGuard

import numpy as np
from scipy import sparse

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._core.zero_weight import set_aside
from nx_neo._input.arguments import check_iterable
from nx_neo._input.node_order import sorted_positions


class CoverLike(Protocol):
    """Communities that know which nodes they were found among, as a `Cover` does."""

    @property
    def communities(self) -> list[set[Any]]:
        """The sets of nodes."""

    @property
    def nodes(self) -> list[Any]:
        """All nodes, outliers included."""


Communities: TypeAlias = Iterable[Iterable[Hashable]] | CoverLike


def is_cover(communities: object) -> TypeGuard[CoverLike]:
    """Tell a `Cover` from plain sets, without making it list its nodes."""
    return all(hasattr(type(communities), name) for name in ("communities", "nodes"))


def node_sets(communities: Communities, name: str = "communities") -> list[set[Hashable]]:
    """Return a list of sets, which may be the caller's own. `name` is for error messages.

    An object with a `communities` attribute, such as a `Cover`, stands for that attribute.
    """
    if sparse.issparse(communities) or hasattr(communities, "columns"):
        raise _matrix_error(name)
    given: Any = getattr(communities, "communities", communities)
    remedy = (
        "From a dict of sets, pass its .values(); from a dict of labels by node, "
        "nx.utils.groups(labels).values()"
    )
    check_iterable(name, given, "a list of sets of nodes", refused=Mapping, remedy=remedy)
    rows = list(np.asarray(given) if isinstance(given, np.matrix) else given)
    if _is_membership_matrix(rows):
        raise _matrix_error(name)
    if rows and isinstance(rows[0], Integral):
        raise TypeError(
            f"{name}[0] must be a set or list of nodes, not {rows[0]}. From a list of labels, "
            "pass nx.utils.groups(dict(zip(nodes, labels))).values()"
        )
    return [node_set(members, f"{name}[{j}]") for j, members in enumerate(rows)]


def _is_membership_matrix(rows: list[Any]) -> bool:
    """Tell whether `rows` are equally long and hold only numbers from 0 to 1."""
    if rows and sparse.issparse(rows[0]):
        return True
    if not all(isinstance(row, Sized) and not isinstance(row, Set | Mapping) for row in rows):
        return False
    # [[0, 1]] and [[0], [1]] are valid lists of nodes. Any larger table of 0 and 1 repeats a node.
    if len(set(map(len, rows))) != 1 or len(rows) * len(rows[0]) <= 2:
        return False
    return all(
        isinstance(value, int | float | np.integer | np.floating | np.bool_) and 0 <= value <= 1
        for row in rows
        for value in row
    )


def _matrix_error(name: str) -> TypeError:
    return TypeError(
        f"{name} must be a list of sets of nodes, not a membership matrix or table. Pass the Cover "
        "itself; from an n×k array M, [{nodes[i] for i in column.nonzero()[0]} for column in M.T] "
        "(M.toarray() if it is sparse); from the table of to_pandas, "
        "table.query('community >= 0').groupby('community')['node'].agg(set)"
    )


def node_set(members: Any, name: str) -> set[Hashable]:
    """Return the set of the nodes in a collection, which is read once."""
    if type(members) is set:
        return members
    check_iterable(name, members, "a set or list of nodes")
    try:
        return set(members)
    except TypeError as error:
        raise TypeError(f"{name} must hold hashable nodes, but it is {brief(members)}") from error


def read_cover(
    communities: Communities, nodes: Iterable[Hashable] | None
) -> tuple[list[Hashable], Memberships]:
    """Return the nodes, by default a `Cover`'s own or else the members, and their memberships."""
    sets = node_sets(communities)
    if nodes is None:
        nodes = communities.nodes if is_cover(communities) else sorted_nodes(set().union(*sets))
    check_iterable("nodes", nodes, "a graph or a list of nodes")
    listed = sorted_nodes(nodes) if isinstance(nodes, set | frozenset) else list(nodes)
    if len(node_set(listed, "nodes")) < len(listed):
        repeated, count = Counter(listed).most_common(1)[0]
        raise ValueError(f"nodes must be distinct, but {repeated!r} is there {count} times")
    return listed, Memberships.from_matrix(indicator(sets, listed, universe="nodes"))


def sorted_nodes(nodes: Set[Any]) -> list[Hashable]:
    """Order nodes of any types, since a set's own order differs from one process to the next."""
    listed = list(nodes)
    order = sorted_positions(listed)
    return sorted(listed, key=repr) if order is None else [listed[i] for i in order]


def read_subset(nodes: Iterable[Hashable], known: Sequence[Hashable]) -> Offsets:
    """Return the positions in `known` of the given nodes, in rising order."""
    chosen = node_set(nodes, "nodes")
    rows = [row for row, node in enumerate(known) if node in chosen]
    # True and False are equal to 1 and 0, so a mask would pass for those two nodes.
    if _has_bool(chosen) and not _has_bool(known):
        raise TypeError(
            "nodes must list the nodes, not mark them: pass np.array(cover.nodes)[mask]"
        )
    if len(rows) < len(chosen):
        unknown = sorted_nodes(chosen.difference(known))[0]
        raise ValueError(f"nodes holds {unknown!r}, which is not a node of this cover")
    return np.array(rows, np.int64)


def _has_bool(nodes: Iterable[Hashable]) -> bool:
    return any(isinstance(node, bool | np.bool_) for node in nodes)


def read_start(
    init: Communities, nodes: Sequence[Hashable], k: int | None, universe: str
) -> Memberships:
    """Check that `init` is `k` non-empty sets of `nodes`, or any number of them if `k` is None.

    A `Cover` may be of other nodes. It loses those that are gone, and the communities that this
    empties; if `k` still counts those, each starts again from one node.
    """
    sets = node_sets(init, "init")
    given = len(sets)
    if is_cover(init) and sets:
        present = set(nodes)
        sets = [kept for members in sets if (kept := members & present)]
        if not sets:
            raise ValueError(f"no member of init is in {universe}: is it a cover of other data?")
    clusters = indicator(sets, nodes, "init", universe)
    sizes = clusters.sum(axis=0)
    if not given or k not in (None, given, len(sets)):
        raise ValueError(f"init must hold k={k or '1 or more'} sets, not {given}")
    if not sizes.all():
        raise ValueError(f"init[{sizes.argmin()}] is empty, but every set needs a member")
    return Memberships.from_matrix(clusters).resized(k or len(sets))


class WarmStart(NamedTuple):
    """The communities of `init`, the nodes that are `new` to it, and what it knows of the edges.

    That is each node's earlier `degree`, in any unit, and its total `strength`. Both are NaN unless
    `init` is a result that had the node.
    """

    cover: Memberships
    new: Mask
    degree: Floats
    strength: Floats

    @classmethod
    def read(cls, init: Communities, nodes: Sequence[Hashable], k: int | None) -> Self:
        """Check `init` as `read_start` does."""
        cover = read_start(init, nodes, k, "G")
        known = init.nodes if is_cover(init) else []
        position = {node: row for row, node in enumerate(known)}
        rows = np.array([position.get(node, -1) for node in nodes], np.int64)
        earlier = np.full((2, len(known) + 1), np.nan)  # the last column is for new nodes
        record = getattr(init, "_record", None)
        if record and record.degree is not None and record.strength is not None:
            totals = sum_by(record.memberships.points, record.strength, len(known))
            earlier[:, :-1] = record.degree, totals
        return cls(cover, (rows < 0) & (cover.counts == 0), *earlier[:, rows])

    def without(self, isolated: Mask) -> Self:
        """Leave out the marked nodes."""
        cover, kept = set_aside(self.cover, isolated), ~isolated
        return type(self)(cover, self.new[kept], self.degree[kept], self.strength[kept])


def values_by_node(cover: Any, name: str, nodes: Sequence[Hashable]) -> sparse.csr_array | None:
    """Return the "strength" or "confidence" of a `Cover`, if any, with rows for `nodes`."""
    if (values := getattr(cover, name, None)) is None:
        return None
    row = {node: i for i, node in enumerate(cover.nodes)}
    padded = sparse.vstack([values, sparse.csr_array((1, values.shape[1]))], format="csr")
    return sparse.csr_array(padded)[[row.get(node, len(row)) for node in nodes]]


def member_rows(communities: Communities, nodes: Sequence[Hashable]) -> sparse.csr_array:
    """Return the transpose of `indicator` as floats, with sorted rows."""
    return indicator(communities, nodes).T.tocsr().astype(np.float64)


def indicator(
    communities: Communities,
    nodes: Iterable[Hashable],
    name: str = "communities",
    universe: str = "G",
) -> sparse.csr_array:
    """Return the n×k boolean matrix that says which of the distinct `nodes` is in which community.

    Rows are sorted. A repeated member counts once, and an empty community is an empty column.
    `name` and `universe` are what error messages call the first two arguments.
    """
    position = {node: i for i, node in enumerate(nodes)}
    members: list[int] = []
    offsets = [0]
    for j, community in enumerate(node_sets(communities, name)):
        try:
            members.extend([position[node] for node in community])
        except KeyError as error:
            raise ValueError(
                f"{name}[{j}] holds {error.args[0]!r}, which is not in {universe}: "
                f"remove it, or add it to {universe}"
            ) from None
        offsets.append(len(members))
    entries = np.ones(len(members), bool), np.array(members, np.int64), offsets
    return sparse.csc_array(entries, shape=(len(position), len(offsets) - 1)).tocsr()
