"""Any list of node collections as a sparse indicator matrix."""

from collections.abc import Hashable, Iterable, Mapping
from reprlib import repr as brief
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from nx_neo._core.memberships import Memberships
from nx_neo.cover import Cover

Communities: TypeAlias = Iterable[Iterable[Hashable]] | Cover


def node_sets(communities: Communities, name: str = "communities") -> list[set[Hashable]]:
    """Return a new list of sets, reading each iterable once. `name` is for error messages.

    An object with a `communities` attribute, such as a `Cover`, stands for that attribute.
    """
    given: Any = getattr(communities, "communities", communities)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise TypeError(
            f"{name} must be a list of sets of nodes, not {brief(given)}. From a dict of sets, "
            "pass its .values(); from a dict of labels by node, nx.utils.groups(labels).values()"
        )
    return [node_set(members, f"{name}[{j}]") for j, members in enumerate(given)]


def node_set(members: Any, name: str) -> set[Hashable]:
    """Return a new set of the nodes in a collection."""
    if isinstance(members, str | bytes) or not isinstance(members, Iterable):
        raise TypeError(f"{name} must be a set or list of nodes, not {brief(members)}")
    try:
        return set(members)
    except TypeError as error:
        raise TypeError(f"{name} must hold hashable nodes, but it is {brief(members)}") from error


def read_start(
    init: Communities, nodes: Iterable[Hashable], k: int | None, universe: str
) -> Memberships:
    """Check that `init` is `k` non-empty sets of `nodes`, or any number of them if `k` is None."""
    clusters = indicator(init, nodes, "init", universe)
    sizes = clusters.sum(axis=0)
    if not len(sizes) or k not in (None, len(sizes)):
        raise ValueError(f"init must hold k={k or '1 or more'} sets, not {len(sizes)}")
    if not sizes.all():
        raise ValueError(f"init[{sizes.argmin()}] is empty, but every set needs a member")
    return Memberships.from_matrix(clusters)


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
