"""Checks of a sequence of graphs or covers, and of the graph that tracks it."""

from collections.abc import Iterator, Mapping, Set
from reprlib import repr as brief
from typing import Any

import networkx as nx

from nx_neo._input.arguments import check_iterable, real_number, whole_number
from nx_neo._input.communities import Communities

_FROM_DICT = "From a dict, pass its .values()"


def read_threshold(threshold: object) -> float:
    """Return the least likeness of two communities that match."""
    least = real_number("threshold", threshold, 0)
    if least > 1:
        raise ValueError(f"threshold is a Jaccard index and must be at most 1, not {threshold}")
    return least


def check_graphs(graphs: object) -> None:
    """Check that these are graphs in some order, and not a single graph."""
    wanted = "a list of graphs in order of time"
    if isinstance(graphs, nx.Graph) or len(getattr(graphs, "shape", ())) == 2:
        raise TypeError(f"graphs must be {wanted}, not a {type(graphs).__name__}: call neo_cover")
    check_iterable("graphs", graphs, wanted, refused=Mapping | Set, remedy=_FROM_DICT)


def read_covers(covers: Any) -> Iterator[Communities]:
    """Yield the covers in their order, and refuse a single cover in their place."""
    wanted = "a list of covers in order of time"
    check_iterable("covers", covers, wanted, refused=Mapping | Set, remedy=_FROM_DICT)
    for t, cover in enumerate(covers):
        if isinstance(cover, Set) and not all(isinstance(part, Set) for part in cover):
            raise TypeError(
                f"covers[{t}] must be a whole cover, not the one community {brief(cover)}: "
                "pass a list of covers, such as [before, after]"
            )
        yield cover


def check_tracked(tracked: Any) -> None:
    """Check that this is a result of `track_communities`, or a part of one."""
    if not isinstance(tracked, nx.DiGraph) or tracked.is_multigraph():
        raise TypeError(
            f"tracked must be the DiGraph that track_communities(covers) returns, not "
            f"{type(tracked).__name__}"
        )
    for node, data in tracked.nodes(data=True):
        match node:
            case (int(t), int()) if t >= 0:
                _check_count(data, "stream", 0, node)
                _check_count(data, "members", 0, node)
            case _:
                raise ValueError(
                    f"tracked has the node {brief(node)}, but its nodes must be the pairs (t, j) "
                    "that track_communities(covers) gives"
                )
    for u, v, data in tracked.edges(data=True):
        if v[0] <= u[0]:
            raise ValueError(f"the edge {u, v} of tracked must lead from one cover to a later one")
        _check_count(data, "weight", 1, (u, v))


def _check_count(data: Mapping[str, object], key: str, least: int, owner: object) -> None:
    value = data.get(key)
    if type(value) is not int or value < least:  # which spares millions of unused messages
        whole_number(f"the {key} of {owner} in tracked", value, least)


def check_by_stream(argument: str, value: object) -> None:
    """Check that `value` is None or a dict."""
    if not isinstance(value, Mapping | None):
        raise TypeError(f"{argument} must be a dict by stream, not {brief(value)}")


def read_times(times: Any, count: int) -> list[object]:
    """Return a name for each of at least `count` covers, by default its number."""
    if times is None:
        return list(range(count))
    check_iterable("times", times, "a list with a name for each cover", refused=Set)
    names = list(times)
    if len(names) < count:
        raise ValueError(f"times must have {count} items, one for each cover, not {len(names)}")
    return names
