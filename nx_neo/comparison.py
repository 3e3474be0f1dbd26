"""Which communities of one cover became which of another."""

import numpy as np

from nx_neo._input.arguments import real_number
from nx_neo._input.communities import Communities, indicator, node_sets
from nx_neo._scores.agreement import best_jaccard


def match_communities(
    before: Communities, after: Communities, *, threshold: float = 0.2
) -> list[tuple[int, int, float]]:
    """Pair each community of two covers with the one most like it in the other.

    Likeness is the Jaccard index: the nodes in both over the nodes in either. A community of
    `before` that is in no pair has died, and one in several has split. A community of `after`
    that is in no pair is new, and one in several is a merger.

    Parameters
    ----------
    before, after : Cover or list of sets of nodes
        They need not have the same nodes.
    threshold : float, default 0.2
        The least likeness of a pair, from 0 to 1. The default sees a split into five equal parts.
        Communities that share no node are never paired.

    Returns
    -------
    list of (int, int, float)
        A position in `before`, a position in `after` and their likeness, in order of position.
        Of equally good partners, a community takes the first.

    Examples
    --------
    The first community splits, the second dies, and one is born.

    >>> import nx_neo
    >>> nx_neo.match_communities([{1, 2, 3, 4}, {5, 6}], [{1, 2}, {3, 4}, {7, 8}])
    [(0, 0, 0.5), (0, 1, 0.5)]
    """
    if real_number("threshold", threshold, 0) > 1:
        raise ValueError(f"threshold is a Jaccard index and must be at most 1, not {threshold}")
    covers = node_sets(before, "before"), node_sets(after, "after")
    nodes = set().union(*covers[0], *covers[1])
    old, new = (indicator(sets, nodes).astype(np.float64) for sets in covers)
    pairs = {*best_jaccard(old, new), *((i, j, score) for j, i, score in best_jaccard(new, old))}
    return sorted(pair for pair in pairs if pair[2] >= threshold)
