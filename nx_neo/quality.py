"""Scores for communities that may overlap and may leave nodes out.

Every function takes any list of node collections, from this package or another, or an object
with such a list as its ``communities`` attribute. A node repeated in a community counts once.
A negative weight means that two nodes belong apart.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import sparse

from nx_neo._core.extras import require
from nx_neo._core.typing import Floats, Seed
from nx_neo._input.arguments import real_number, whole_number
from nx_neo._input.communities import Communities, indicator, member_rows, node_set, node_sets
from nx_neo._input.graphs import read_graph, read_sorted_graph
from nx_neo._input.seed import generator
from nx_neo._input.tags import read_values, tag_matrix
from nx_neo._input.values import is_missing
from nx_neo._pipeline.stability import stabilities
from nx_neo._scores import agreement, links, signs
from nx_neo._scores.significance import p_values

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "average_f1",
    "conductance",
    "conductance_auc",
    "enrichment",
    "normalized_cut",
    "omega_index",
    "overlapping_modularity",
    "overlapping_nmi",
    "significance",
    "stability",
]


def normalized_cut(
    G: Any, communities: Communities, *, weight: Hashable | None = "weight"
) -> float:
    """Return the extended normalized cut, the sum of cut(C) / vol(C). Lower is better.

    cut(C) is the weight of the edges that leave C, and vol(C) the sum of its members' degrees.
    This is what `nx_neo.neo_communities` minimises. Divide by the number of communities to
    compare covers that have different numbers of them.

    With negative weights, cut(C) is the positive weight that leaves C plus the negative weight
    inside it, counted from both ends, and degrees add up absolute weights.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.

    Returns
    -------
    float
        From 0 to the number of communities. A community of volume 0 counts as 1.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> quality.normalized_cut(nx.path_graph(5), [{0, 1, 2}, {2, 3, 4}])
    0.4
    """
    return float(links.normalized_cuts(*_read(G, communities, weight)).sum())


def conductance(
    G: Any, communities: Communities, *, weight: Hashable | None = "weight"
) -> list[float]:
    """Return the conductance of each community. Lower is better.

    It is the weight of the edges that leave the community, over its volume or that of the rest
    of the graph, whichever is less. `networkx.conductance` gives the same on an undirected graph
    if it is passed `weight`, which it ignores by default. On a directed graph it differs.

    With negative weights, volumes add up absolute weights and only positive edges count as
    leaving. The share of the community's volume that is negative and stays inside is added.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.

    Returns
    -------
    list of float
        From 0 to 1, in the order of `communities`. It is 1 where either volume is 0, so a
        community of the whole graph scores worst.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> quality.conductance(nx.cycle_graph(10), [range(5), range(4, 8)])
    [0.2, 0.25]
    """
    return [float(score) for score in links.conductances(*_read(G, communities, weight))]


def conductance_auc(
    G: Any, communities: Communities, *, weight: Hashable | None = "weight"
) -> float:
    """Return the area under the curve of conductance against coverage. Lower is better.

    Communities are added in order of rising conductance, and the worst conductance so far is
    integrated over the share of nodes covered. That is the mean, over all nodes, of the lowest
    conductance among a node's communities. A node in no community counts as 1.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    Whang, Hou, Gleich and Dhillon, "Non-Exhaustive, Overlapping Clustering", IEEE TPAMI 41(11),
    2019.

    Examples
    --------
    Five nodes count 0.2, three more count 0.25, and two are left out.

    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> round(quality.conductance_auc(nx.cycle_graph(10), [range(5), range(4, 8)]), 3)
    0.375
    """
    A, members = _read(G, communities, weight)
    best = np.ones(A.shape[0])
    pairs = members.tocoo()
    np.minimum.at(best, pairs.col, links.conductances(A, members)[pairs.row])
    return float(best.mean())


def overlapping_modularity(
    G: Any, communities: Communities, *, weight: Hashable | None = "weight", resolution: float = 1
) -> float:
    """Return Shen's modularity for overlapping communities. Higher is better.

    With d the degrees, 2m their sum and o(i) the number of communities that hold node i, it is
    the sum of ``(A[i, j] − resolution·d[i]·d[j] / 2m) / (2m·o(i)·o(j))`` over all ordered pairs
    i, j in each community. On a partition of an undirected graph it equals
    ``networkx.community.modularity``. networkx 3.7 has the same score under the same name, but
    refuses a cover that leaves nodes out.

    With negative weights it is ``(m⁺·Q⁺ − m⁻·Q⁻) / (m⁺ + m⁻)``, where Q⁺ and Q⁻ are the scores on
    the positive and on the negative edges alone, and m⁺ and m⁻ their total absolute weights.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.
    resolution : float, default 1
        At least 0. Above 1 it favours smaller communities, and below 1 larger ones.

    Returns
    -------
    float
        At most 1, unless there are negative weights and `resolution` is above 1. It is 0 for a
        graph without edges. A node in no community adds only to 2m.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> bow_tie = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (2, 4), (3, 4)])
    >>> round(quality.overlapping_modularity(bow_tie, [{0, 1, 2}, {2, 3, 4}]), 3)
    0.167
    """
    resolution = real_number("resolution", resolution, 0)
    A, members = _read(G, communities, weight)
    attracting, repelling = signs.positive(A), signs.negative(A)
    share = float(repelling.sum() / signs.unsigned(A).sum()) if repelling.nnz else 0.0
    gain, loss = (links.modularity(part, members, resolution) for part in (attracting, repelling))
    return (1 - share) * gain - share * loss


def significance(G: Any, communities: Communities, *, weight: Hashable | None = "weight") -> Floats:
    """Return a p-value for each community that allows for the search that found it.

    It is a cautious estimate of the chance that a rewired graph has any set of nodes that
    stands out as much by its inner edges. So it holds whichever method found the communities,
    and needs no further correction for their number.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.
        Only their order matters: a community may stand out among all edges, or among the
        heavier half, quarter and so on.

    Returns
    -------
    numpy.ndarray
        From 0 to 1, in the order of `communities`.

    Notes
    -----
    A high value says that a search could have found as much by chance,
    not that the community is false; a low one does not vouch for every member. Self-loops are
    ignored, and parallel edges count as one heavier edge. Negative edges are ignored too, as the
    test counts the edges that hold a set together; `conductance` shows those that divide it.

    A rewired graph is a random one with the same degrees, and with no loops or parallel edges. A
    set's chance of so many inner edges in it is found by maximum entropy. That is multiplied by
    the number of sets of its size s, or of the rest's if smaller, and by s(s − 1) for the choice
    of size. The test is repeated among the half, quarter and so on of the nodes with most edges,
    and it allows for these repeats. A community also counts as its core, if that is most of it:
    the members that do not link mainly elsewhere, as a shared hub does. Weights that are noise
    never raise a p-value. The repeats end once a p-value is below 1e-12.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> G = nx.ring_of_cliques(6, 5)
    >>> quality.significance(G, [range(5), range(3, 8)]) < 0.05
    array([ True, False])
    """
    return p_values(*_read(G, communities, weight))


def stability(
    G: Any,
    communities: Communities,
    *,
    runs: int = 10,
    weight: Hashable | None = "weight",
    seed: Seed = None,
) -> Floats:
    """Return how well each community survives a small change of the graph. Higher is better.

    Each run drops a tenth of the edges at random, and finds communities in what is left. A
    community's stability is the mean of its best Jaccard similarity with those: the nodes in both
    over the nodes in either. Above 0.75 it comes back nearly whole, and below 0.5 it dissolves.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `nx_neo.neo_communities`. A directed graph counts as A + Aᵀ.
    communities : list of sets of nodes
        They may overlap, need not cover `G`, and may come from any method.
    runs : int, default 10
        The number of changed graphs. Each takes about as long as a call of
        `nx_neo.neo_communities`, and they share all usable CPUs.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.
    seed : int or random state, optional
        As for `nx_neo.neo_communities`.

    Returns
    -------
    numpy.ndarray
        From 0 to 1, in the order of `communities`. It is 0 for a community without any edge.

    See Also
    --------
    significance : Whether chance explains a community, which a stable one does not rule out.

    Notes
    -----
    A run searches at the scale of the given communities: it asks for as many as would fill the
    graph at their mean volume. The communities of its default scale count too, so that a few
    chosen from a cover are not judged by their size alone. Score the levels of a hierarchy one at
    a time. Nodes that are left without an edge do not count in that run, and parallel or opposite
    edges are dropped together.

    Examples
    --------
    A clique, and halves of two cliques:

    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> quality.stability(nx.ring_of_cliques(6, 8), [range(8), range(12, 20)], seed=0).round(2)
    array([1.  , 0.33])
    """
    runs, rng = whole_number("runs", runs, 1), generator(seed)
    nodes, _, graph = read_sorted_graph(G, weight)
    return stabilities(graph, indicator(communities, nodes).astype(float), runs, rng)


def enrichment(G: Any, communities: Communities, attribute: Any) -> "pd.DataFrame":
    """Return the values of a node attribute that mark each community. Needs pandas.

    A value marks a community if more members have it than a random draw of as many nodes would:
    the one-sided hypergeometric test.

    Parameters
    ----------
    G : networkx graph or matrix
        What was clustered: a graph, an adjacency matrix, or the `X` of `nx_neo.neo_kmeans`. Only
        its nodes or rows are used.
    communities : list of sets of nodes
        They may overlap, and need not cover `G`.
    attribute : hashable, Series, dict or array
        The name of a node attribute, or the values themselves. A dict or a pandas Series is
        matched to the nodes by label, and an array or list by position. So is a Series with a
        value for each row of a NumPy or SciPy matrix, which has no labels.

        Each text or number is a category, so put measurements into bins first. A collection is a
        set of tags. Nodes that lack a value, or have None or NaN, are left out of every count.

    Returns
    -------
    pandas.DataFrame
        A row for each ``value`` that a member of a ``community`` has, by community and then by
        rising p-value. ``count`` members have it, where chance would give ``expected``.
        ``p_value`` is corrected by Benjamini and Hochberg's method for all pairs of a community
        and a value, so about 5% or fewer of the rows below 0.05 are there by chance.

    Notes
    -----
    The p-values do not hold for an attribute that helped to find the communities.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_neo import quality
    >>> quality.enrichment(nx.karate_club_graph(), [range(9), range(20, 34)], "club").round(4)
       community    value  count  expected  p_value
    0          0   Mr. Hi      9       4.5   0.0009
    1          1  Officer     13       7.0   0.0001
    2          1   Mr. Hi      1       7.0   1.0000
    >>> A = nx.to_scipy_sparse_array(nx.barbell_graph(4, 0))
    >>> quality.enrichment(A, [range(4)], ["T cell"] * 4 + ["B cell"] * 4).round(4)
       community   value  count  expected  p_value
    0          0  T cell      4       2.0   0.0286
    """
    require("pandas", "pandas", "quality.enrichment")
    from nx_neo._scores.enrichment import enrichment_table  # scipy.stats is slow to import

    nodes, given = read_values(G, attribute)
    known = np.array([not is_missing(value) for value in given], bool)
    if not known.any():
        raise ValueError("every value of attribute is missing")
    given = [set(value) if isinstance(value, Mapping) else value for value in given]  # as a Counter
    values, tags = tag_matrix(nodes, given, "attribute")
    return enrichment_table(indicator(communities, nodes)[known], tags[known], values)


def average_f1(
    truth: Communities,
    found: Communities,
    *,
    nodes: Iterable[Hashable] | None = None,
    two_sided: bool = True,
) -> float:
    """Return the average best-match F1 score. Higher is better.

    The F1 of two communities is twice the nodes they share over the sum of their sizes. Each
    true community is scored by the found one that suits it best. This flatters large
    communities, so quote beside it the score of one community of all nodes.

    Parameters
    ----------
    truth, found : list of sets of nodes
        They need not cover the same nodes. Empty communities are ignored.
    nodes : iterable of nodes, optional
        All nodes, such as the graph. F1 does not depend on them: they only catch a community
        with an unknown node.
    two_sided : bool, default True
        Also score each found community by its best true one, and return the mean of the two
        averages. False averages over `truth` alone, so spurious communities cost nothing.

    Returns
    -------
    float
        From 0 to 1, and 1 for equal covers. It is 0 if just one of them has no community.

    Examples
    --------
    >>> from nx_neo import quality
    >>> truth, found = [{0, 1, 2}], [{0, 1, 2}, {7, 8}]
    >>> quality.average_f1(truth, found)
    0.75
    >>> quality.average_f1(truth, found, two_sided=False)
    1.0
    """
    if not isinstance(two_sided, bool | np.bool_):
        raise TypeError(f"two_sided must be True or False, not {two_sided!r}")
    T, F = _read_pair(truth, found, nodes)
    if not (T.nnz and F.nnz):
        return float(T.nnz == F.nnz)
    return agreement.two_sided_f1(T, F) if two_sided else float(agreement.best_f1(T, F).mean())


def overlapping_nmi(
    truth: Communities,
    found: Communities,
    *,
    nodes: Iterable[Hashable] | None = None,
    method: Literal["mcdaid", "lfk"] = "mcdaid",
) -> float:
    """Return the normalized mutual information of two covers. Higher is better.

    Each community is matched with the one in the other cover that tells most about it. The
    score is symmetric, and on partitions it is not the usual NMI.

    Parameters
    ----------
    truth, found : list of sets of nodes
        They need not cover the same nodes. Empty communities are ignored.
    nodes : iterable of nodes, optional
        All nodes, such as the graph. By default, those in either cover; pass it so that nodes
        which both leave out count as agreement.
    method : {"mcdaid", "lfk"}, default "mcdaid"
        "mcdaid" divides the total information by the larger of the two covers' entropies.
        "lfk" normalizes each community by its own entropy, and is more lenient when the
        numbers of communities differ. There a community of all nodes, which has no entropy,
        scores 1 if the other cover has one too, and otherwise 0.

    Returns
    -------
    float
        From 0 to 1, and 1 for equal covers. It is 0 if just one of them has no community.

    Notes
    -----
    As in the papers, a community may be matched with one that shares no node with it. McDaid's
    own program skips such pairs, so it can score lower. That takes a pair which together holds
    over half of the nodes.

    References
    ----------
    McDaid, Greene and Hurley, "Normalized Mutual Information to evaluate overlapping community
    finding algorithms", arXiv:1110.2515, 2011.

    Lancichinetti, Fortunato and Kertész, "Detecting the overlapping and hierarchical community
    structure in complex networks", New Journal of Physics 11, 2009.

    Examples
    --------
    >>> from nx_neo import quality
    >>> truth, found = [{0, 1, 2, 3}, {2, 3, 4, 5}], [{0, 1, 2, 3}]
    >>> round(quality.overlapping_nmi(truth, found, nodes=range(8)), 3)
    0.5
    >>> round(quality.overlapping_nmi(truth, found, nodes=range(8), method="lfk"), 3)
    0.75
    """
    if method not in ("mcdaid", "lfk"):
        raise ValueError(f'method must be "mcdaid" or "lfk", not {method!r}')
    T, F = _read_pair(truth, found, nodes)
    if not (T.nnz and F.nnz):
        return float(T.nnz == F.nnz)
    entropy = [agreement.entropies(T), agreement.entropies(F)]
    explained = [agreement.best_information(T, F), agreement.best_information(F, T)]
    if method == "mcdaid":
        larger = max(side.sum() for side in entropy)
        score = sum(side.sum() for side in explained) / 2 / larger if larger else 1
    else:
        both_have_all = all(side.min() == 0 for side in entropy)
        shares = (links.ratio(explained[side], entropy[side], both_have_all) for side in (0, 1))
        score = sum(share.mean() for share in shares) / 2
    return float(np.clip(score, 0, 1))


def omega_index(
    truth: Communities, found: Communities, *, nodes: Iterable[Hashable] | None = None
) -> float:
    """Return Collins and Dent's omega index of two covers. Higher is better.

    It is the share of node pairs that are together in equally many communities of both covers,
    corrected for chance. On partitions it is the adjusted Rand index.

    Parameters
    ----------
    truth, found : list of sets of nodes
        They need not cover the same nodes. Empty communities are ignored.
    nodes : iterable of nodes, optional
        All nodes, such as the graph. By default, those in either cover; pass it so that nodes
        which both leave out count as agreement.

    Returns
    -------
    float
        1 if the covers agree on every pair, about 0 by chance, and negative below chance.

    Notes
    -----
    Nodes with the same memberships are handled as one, and only those that share a community
    are paired, in linear memory. A giant community is slow only if its members differ widely
    in their other memberships.

    Examples
    --------
    >>> from nx_neo import quality
    >>> round(quality.omega_index([{0, 1, 2}, {2, 3, 4}], [{0, 1, 2}, {3, 4}]), 3)
    0.615
    """
    T, F = _read_pair(truth, found, nodes)
    n = T.shape[0]
    if n < 2:
        return 1.0
    pairs = n * (n - 1) // 2
    in_truth, in_found = agreement.pair_counts(T), agreement.pair_counts(F)
    together, equally_often = agreement.pairs_together_in_both(T, F)
    apart = in_truth[0] + in_found[0] + together - pairs
    # Both are scaled by pairs², to stay in Python's exact integers.
    observed = (apart + equally_often) * pairs
    expected = sum(t * f for t, f in zip(in_truth, in_found, strict=False))
    return (observed - expected) / (pairs**2 - expected) if expected < pairs**2 else 1.0


def _read(
    G: Any, communities: Communities, weight: Hashable | None
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the adjacency matrix, and a 0/1 matrix with a row for each community."""
    nodes, graph = read_graph(G, weight)
    return graph.matrix(), member_rows(communities, nodes)


def _read_pair(
    truth: Communities, found: Communities, nodes: Iterable[Hashable] | None
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return two 0/1 matrices with the same rows, and a column for each non-empty community."""
    covers = {"truth": node_sets(truth, "truth"), "found": node_sets(found, "found")}
    if nodes is None:
        universe = set().union(*covers["truth"], *covers["found"])
    else:
        universe = node_set(nodes, "nodes")
    T, F = (indicator(sets, universe, name, "nodes").astype(float) for name, sets in covers.items())
    return T[:, np.flatnonzero(T.sum(axis=0))], F[:, np.flatnonzero(F.sum(axis=0))]
