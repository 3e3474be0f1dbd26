"""Which communities of one cover became which of another, and of the covers after it."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, count

import networkx as nx
import numpy as np
from scipy import sparse

from nx_neo._core.typing import Offsets
from nx_neo._input.arguments import whole_number
from nx_neo._input.communities import Communities, node_sets
from nx_neo._input.sequences import read_covers, read_threshold
from nx_neo._scores.lineage import Step, find_heirs, name_origins
from nx_neo.cover import Cover


def match_communities(
    before: Communities, after: Communities, *, threshold: float = 0.2
) -> list[tuple[int, int, float]]:
    """Pair each community of two covers with the one most like it in the other.

    Likeness is the Jaccard index, the nodes in both over the nodes in either, among the nodes that
    both covers know. So members that stay together are matched, however many others come and go.

    Parameters
    ----------
    before, after : Cover or list of sets of nodes
        They need not have the same nodes. A `Cover` knows its outliers too, and a list of sets
        only its members.
    threshold : float, default 0.2
        The least likeness of a pair, from 0 to 1. The default sees a split into five equal parts.
        Communities that share no node are never paired.

    Returns
    -------
    list of (int, int, float)
        A position in `before`, a position in `after` and their likeness, in order of position.
        Of equally good partners, a community takes the first.

    See Also
    --------
    track_communities : Lasting streams, and births, deaths, merges and splits by name.

    Examples
    --------
    The first community splits, the second dies, and one is born.

    >>> import nx_neo
    >>> nx_neo.match_communities([{1, 2, 3, 4}, {5, 6}], [{1, 2}, {3, 4}, {7, 8}])
    [(0, 0, 0.5), (0, 1, 0.5)]
    """
    threshold = read_threshold(threshold)
    number: Mapping[Hashable, int] = defaultdict(count().__next__)
    step = Step.between(_read(before, "before", number), _read(after, "after", number))
    return list(zip(*(column.tolist() for column in step.matches(threshold)[:3]), strict=True))


def track_communities(
    covers: Iterable[Communities], *, threshold: float = 0.2, gap: int = 0
) -> nx.DiGraph:
    """Follow communities through a sequence of covers, and gather them into lasting streams.

    Each cover is joined to the next by the pairs of `match_communities`. A community in no such
    pair is joined to one that holds over half of its members, if there is one. So a small group
    that a large one absorbs has merged, and a level of a hierarchy splits into the next.

    Parameters
    ----------
    covers : iterable of Cover or of lists of sets of nodes
        In order of time, or the levels of `neo_hierarchy`. They need not have the same nodes.
    threshold : float, default 0.2
        As for `match_communities`.
    gap : int, default 0
        A community that returns after at most this many covers goes on in its old stream, whether
        it was absent from them or mixed with others. Each cover is then matched with the
        ``gap + 1`` covers before it, and the time grows in proportion.

    Returns
    -------
    networkx.DiGraph
        Node ``(t, j)`` is ``covers[t][j]``, with these attributes:

        ``stream``
            An integer from 0, which no other community of the same cover has. In a split or a
            merge it stays with the pair that is most alike.
        ``members``
            The number of members.
        ``origin``
            ``"start"`` in the first cover. Later, ``"birth"`` with no predecessor, ``"merge"``
            with several, ``"split"`` with one that has other successors, or ``"continuation"``.
            It is ``"return"`` if the community takes up its stream across a gap.
        ``event``
            ``"death"`` if it has no successor though a cover follows, and otherwise its origin.

        An edge leads to a successor. Its ``weight`` counts the nodes in both, and ``jaccard`` is
        their likeness. Only the edge to a return skips covers.

    See Also
    --------
    draw_flow

    Examples
    --------
    >>> import nx_neo
    >>> covers = [[{1, 2, 3, 4, 5}, {6, 7}], [{8, 9}, {1, 2}, {3, 4, 5}]]
    >>> tracked = nx_neo.track_communities(covers)
    >>> for node, data in tracked.nodes(data=True):
    ...     print(node, data["stream"], data["event"])
    (0, 0) 0 start
    (0, 1) 1 death
    (1, 0) 2 birth
    (1, 1) 3 split
    (1, 2) 0 split
    >>> list(tracked.edges(data="weight"))
    [((0, 0), (1, 1), 2), ((0, 0), (1, 2), 3)]

    The second community misses one cover.

    >>> covers = [[{1, 2}, {3, 4}], [{1, 2}], [{1, 2}, {3, 4}]]
    >>> nx_neo.track_communities(covers, gap=1).nodes[2, 1]
    {'stream': 1, 'members': 2, 'origin': 'return', 'event': 'return'}
    """
    threshold, gap = read_threshold(threshold), whole_number("gap", gap, 0)
    number: Mapping[Hashable, int] = defaultdict(count().__next__)
    tracked, unused = nx.DiGraph(), count()
    # The covers that the next one is matched with, and their streams. The latest comes first.
    recent, streams = deque([_read([], "covers", number)]), deque([list[int]()])
    for t, cover in enumerate(read_covers(covers)):
        after = _read(cover, f"covers[{t}]", number)
        steps, sizes = [Step.between(before, after) for before in recent], after[1].sum(axis=0)
        links = [step.matches(threshold) for step in steps]
        links[0] = steps[0].with_absorbed(links[0], (recent[0][1].sum(axis=0), sizes))
        heirs = find_heirs(links, streams)
        own = [heirs[j].stream if j in heirs else next(unused) for j in range(len(sizes))]
        origins = name_origins(links[0], heirs, len(own)) if t else ["start"] * len(own)
        for j, (stream, size, origin) in enumerate(zip(own, sizes.tolist(), origins, strict=True)):
            tracked.add_node((t, j), stream=stream, members=size, origin=origin, event=origin)
        for skipped, found in enumerate(links):
            for i, j, jaccard, shared in zip(*(column.tolist() for column in found), strict=True):
                if not skipped or heirs.get(j) == (streams[skipped][i], skipped):
                    tracked.add_edge((t - 1 - skipped, i), (t, j), weight=shared, jaccard=jaccard)
        recent.appendleft(after)
        streams.appendleft(own)
        if len(recent) > gap + 1:
            del recent[-1], streams[-1]
    for node, successors in tracked.adjacency():
        if not successors and node[0] < t:
            tracked.nodes[node]["event"] = "death"
    return tracked


def _read(
    communities: Communities, name: str, number: Mapping[Hashable, int]
) -> tuple[Offsets, sparse.csr_array]:
    """Return the `number` of each node that a cover knows, and its matrix of those nodes."""
    if isinstance(communities, Cover):
        nodes = np.fromiter(map(number.__getitem__, communities.nodes), np.int64)
        return nodes, communities.membership
    sets = node_sets(communities, name)
    members = np.fromiter(map(number.__getitem__, chain.from_iterable(sets)), np.int64)
    nodes, rows = np.unique(members, return_inverse=True)
    entries = np.ones(len(rows), bool), rows, np.cumsum([0, *map(len, sets)], dtype=np.int64)
    return nodes, sparse.csc_array(entries, shape=(len(nodes), len(sets))).tocsr()
