from collections import Counter
from itertools import combinations
from math import log
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nx_neo import quality
from nx_neo._core import threads

KARATE = nx.karate_club_graph()
TRUTH = [set(range(14)), set(range(10, 24)), set(range(20, 34))]
FOUND = [set(range(17, 34)), set(range(6, 19)), set(range(9)), {0, 1, 2, 30}]
GRAPH_SCORES = [
    quality.normalized_cut,
    quality.conductance,
    quality.conductance_auc,
    quality.overlapping_modularity,
]
COMPARISONS = [quality.average_f1, quality.overlapping_nmi, quality.omega_index]

seeded = settings(derandomize=True, deadline=None, max_examples=60)
covers = st.lists(st.sets(st.integers(0, 11), min_size=1, max_size=11), min_size=1, max_size=5)


def test_values_agree_with_other_libraries():
    """The constants were computed with cdlib 0.4.1 and NetworKit 11.3.

    Three of cdlib's scores are other quantities under like names:

    - `f1` gives 0.627 here, and 0.807 for TRUTH against itself. It counts a node only in the
      first community that holds it, matches by shared nodes rather than by F1, and rounds.
    - `normalized_cut` adds a second term for the rest of the graph (Shi and Malik's form).
    - `modularity_overlap` gives −0.007. It is Lázár's measure, not Shen's.
    """
    # cdlib's overlapping_normalized_mutual_information_MGH; NetworKit's OverlappingNMIDistance
    assert quality.overlapping_nmi(TRUTH, FOUND) == pytest.approx(0.37949882207899877)
    # cdlib's overlapping_normalized_mutual_information_LFK, omega and conductance
    assert quality.overlapping_nmi(TRUTH, FOUND, method="lfk") == pytest.approx(0.3879467946379789)
    assert quality.omega_index(TRUTH, FOUND) == pytest.approx(0.5219711529490793)
    assert quality.conductance(KARATE, FOUND, weight=None) == pytest.approx(
        [0.2631578947368421, 0.9444444444444444, 0.4426229508196721, 0.7948717948717948]
    )
    # NetworKit's CoverF1Similarity, which is one-sided
    recovered, matched = 0.7841670562568178, 0.6714586255259467
    assert quality.average_f1(TRUTH, FOUND, two_sided=False) == pytest.approx(recovered)
    assert quality.average_f1(FOUND, TRUTH, two_sided=False) == pytest.approx(matched)
    assert quality.average_f1(TRUTH, FOUND) == pytest.approx((recovered + matched) / 2)


@pytest.mark.parametrize("weight", ["weight", None])
def test_graph_scores_agree_with_networkx(weight):
    G = nx.MultiGraph(KARATE)
    G.add_weighted_edges_from([(0, 0, 2.5), (0, 33, 1), (0, 33, 4)])
    cuts = [nx.cut_size(G, C, weight=weight) / nx.volume(G, C, weight=weight) for C in FOUND]
    assert quality.normalized_cut(G, FOUND, weight=weight) == pytest.approx(sum(cuts))
    cover = [*FOUND, set(range(30))]
    conductances = [nx.conductance(G, C, weight=weight) for C in cover]
    assert quality.conductance(G, cover, weight=weight) == pytest.approx(conductances)
    partition = [set(range(10)), set(range(10, 34))]
    modularity = nx.community.modularity(G, partition, weight=weight)
    assert quality.overlapping_modularity(G, partition, weight=weight) == pytest.approx(modularity)


@seeded
@given(covers)
def test_auc_and_modularity_follow_their_definitions(cover):
    G = KARATE.subgraph(range(14))
    area, covered = 0, set()
    for C in sorted(cover, key=lambda C: nx.conductance(G, C, weight="weight")):
        area += nx.conductance(G, C, weight="weight") * len(C - covered)
        covered |= C
    assert quality.conductance_auc(G, cover) == pytest.approx((area + 14 - len(covered)) / 14)

    A = nx.to_numpy_array(G, nodelist=range(14))
    B = (A - np.outer(A.sum(axis=0), A.sum(axis=0)) / A.sum()) / A.sum()
    count = Counter(node for C in cover for node in C)
    shen = sum(B[i, j] / count[i] / count[j] for C in cover for i in C for j in C)
    assert quality.overlapping_modularity(G, cover) == pytest.approx(shen)


def plain_nmi(truth, found, n):
    def h(*counts):
        return sum(-count / n * log(count / n) for count in counts if count)

    def conditional(X, Y):
        alike, unlike = h(len(X & Y), n - len(X | Y)), h(len(X - Y), len(Y - X))
        return alike + unlike - h(len(Y), n - len(Y)) if alike > unlike else h(len(X), n - len(X))

    sides = [
        np.array([(h(len(X), n - len(X)), min(conditional(X, Y) for Y in other)) for X in cover]).T
        for cover, other in [(truth, found), (found, truth)]
    ]
    information = sum((entropy - left).sum() for entropy, left in sides) / 2
    mcdaid = information / max(entropy.sum() for entropy, _ in sides)
    return mcdaid, 1 - sum((left / entropy).mean() for entropy, left in sides) / 2


def plain_omega(truth, found, n):
    t, f = (
        np.array([sum(u in C and v in C for C in cover) for u, v in combinations(range(n), 2)])
        for cover in (truth, found)
    )
    expected = (t[:, None] == f).mean()
    return ((t == f).mean() - expected) / (1 - expected) if expected < 1 else 1


@seeded
@given(covers, covers, st.sampled_from([12, 20]))
def test_comparisons_follow_their_definitions(truth, found, n):
    f1 = np.array([[2 * len(T & F) / (len(T) + len(F)) for F in found] for T in truth])
    assert quality.average_f1(truth, found, two_sided=False) == pytest.approx(f1.max(axis=1).mean())
    nmi = [
        quality.overlapping_nmi(truth, found, nodes=range(n), method=m) for m in ("mcdaid", "lfk")
    ]
    assert nmi == pytest.approx(plain_nmi(truth, found, n))
    assert quality.omega_index(truth, found, nodes=range(n)) == pytest.approx(
        plain_omega(truth, found, n)
    )


@pytest.mark.parametrize("seed", range(5))
def test_nmi_is_exact_with_hubs_and_giants(seed):
    rng = np.random.default_rng(seed)
    sizes = [*rng.integers(1, 4, 50), 29, 30, 31, 50]
    truth, found = (
        [{*rng.choice(60, size, replace=False), *range(rng.integers(3))} for size in sizes]
        for _ in range(2)
    )
    for method, expected in zip(("mcdaid", "lfk"), plain_nmi(truth, found, 60), strict=True):
        nmi = quality.overlapping_nmi(truth, found, nodes=range(60), method=method)
        assert nmi == pytest.approx(expected)


def test_conductance_differs_from_networkx_where_its_docstring_says():
    assert quality.conductance(KARATE, [FOUND[0]], weight=None) == [
        nx.conductance(KARATE, FOUND[0])
    ]
    assert quality.conductance(KARATE, [FOUND[0]]) != [nx.conductance(KARATE, FOUND[0])]
    D = nx.path_graph(5, nx.DiGraph)
    assert (quality.conductance(D, [{0, 1}]), nx.conductance(D, {0, 1})) == ([1 / 3], 1 / 2)


def test_nmi_counts_a_disjoint_community_that_is_informative():
    truth, found = [{0}], [set(range(1, 61))]
    expected, _ = plain_nmi(truth, found, 100)
    assert expected > 0.01
    assert quality.overlapping_nmi(truth, found, nodes=range(100)) == pytest.approx(expected)


def test_omega_is_the_adjusted_rand_index_and_lists_no_pairs_of_a_giant():
    metrics = pytest.importorskip("sklearn.metrics")
    labels = np.arange(100_000) // 60_000, np.arange(100_000) // 25_000
    truth, found = ([np.flatnonzero(side == j).tolist() for j in range(4)] for side in labels)
    assert quality.omega_index(truth, found) == pytest.approx(metrics.adjusted_rand_score(*labels))


def test_scores_do_not_depend_on_the_size_of_blocks(monkeypatch):
    def scores():
        on_graph = [score(KARATE, FOUND) for score in GRAPH_SCORES]
        return np.hstack(on_graph + [score(TRUTH, FOUND) for score in COMPARISONS])

    at_once = scores()
    monkeypatch.setattr(threads, "SCRATCH_ENTRIES", 7)
    assert scores() == pytest.approx(at_once)


@pytest.mark.parametrize("cover", [TRUTH, [{0, 1}], [{0, 1, 2}, {1}], [{0}, {1}], [{0}], []])
def test_a_cover_matches_itself(cover):
    assert [score(cover, cover) for score in COMPARISONS] == pytest.approx([1, 1, 1])
    assert quality.overlapping_nmi(cover, cover, method="lfk") == pytest.approx(1)


@pytest.mark.parametrize("score", COMPARISONS)
def test_finding_nothing_scores_zero_and_empty_communities_are_ignored(score):
    assert score(TRUTH, []) == score([set()], FOUND) == 0
    assert score([*TRUTH, set()], [[], *FOUND]) == score(TRUTH, FOUND)


def test_degenerate_communities_score_worst():
    G = nx.Graph([(0, 1)])
    G.add_node(2)
    assert quality.normalized_cut(G, [set(), {2}, {0, 1}]) == 2
    assert quality.conductance(G, [set(), {2}, {0, 1}]) == [1, 1, 1]
    assert [score(G, []) for score in GRAPH_SCORES] == [0, [], 1, 0]
    assert quality.overlapping_modularity(nx.empty_graph(2), [{0, 1}]) == 0


def test_light_edges_beside_heavy_ones_are_not_lost():
    G = nx.Graph()
    G.add_weighted_edges_from([(0, 1, 1e30), (1, 2, 1), (2, 3, 2)])
    assert quality.conductance(G, [{0, 1}]) == pytest.approx([1 / 5])
    assert quality.normalized_cut(G, [{0, 1}]) * 2e30 == pytest.approx(1)


@pytest.mark.parametrize(
    "form",
    [
        lambda cover: [sorted(C) * 2 for C in cover],
        lambda cover: (iter(C) for C in cover),
        lambda cover: [np.array(list(C)) for C in cover],
        lambda cover: SimpleNamespace(communities=cover),
    ],
)
def test_any_form_of_cover_is_taken(form):
    A = nx.to_scipy_sparse_array(KARATE)
    for score in GRAPH_SCORES:
        assert score(A, form(FOUND)) == score(KARATE, FOUND)
    for score in COMPARISONS:
        assert score(form(TRUTH), form(FOUND), nodes=KARATE) == score(TRUTH, FOUND)


@pytest.mark.parametrize(
    ("cover", "error", "message"),
    [
        ([{0}, {"1"}], ValueError, r"\[1\] holds '1', which is not in"),
        ([0, 1, 1], TypeError, r"\[0\] must be a set or list of nodes, not 0"),
        (["ab"], TypeError, r"\[0\] must be a set or list of nodes, not 'ab'"),
        ([[[0]]], TypeError, r"\[0\] must hold hashable nodes"),
        ({0: 1}, TypeError, " must be a list of sets .* nx.utils.groups"),
        (None, TypeError, " must be a list of sets of nodes, not None"),
    ],
)
def test_malformed_covers_are_refused(cover, error, message):
    with pytest.raises(error, match="communities" + message):
        quality.conductance(KARATE, cover)
    with pytest.raises(error, match="found" + message):
        quality.omega_index(TRUTH, cover, nodes=KARATE)


@pytest.mark.parametrize("resolution", [0, 0.5, 3])
def test_resolution_is_that_of_networkx(resolution):
    partition = [set(range(10)), set(range(10, 34))]
    expected = nx.community.modularity(KARATE, partition, resolution=resolution)
    found = quality.overlapping_modularity(KARATE, partition, resolution=resolution)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("heaviest", [1, 1e30])
def test_a_hub_in_many_communities(heaviest):
    G = nx.windmill_graph(40, 4)
    G.edges[0, 1]["weight"] = heaviest
    blades = [{0, j, j + 1, j + 2} for j in range(1, 121, 3)]
    cuts = [nx.cut_size(G, C, weight="weight") / nx.volume(G, C, "weight") for C in blades]
    found = [quality.normalized_cut(G, [C]) for C in blades]
    assert found == pytest.approx(cuts, rel=1e-9, abs=0)
    assert quality.normalized_cut(G, blades) == pytest.approx(sum(cuts))


@pytest.mark.parametrize("score", [*GRAPH_SCORES, quality.significance])
def test_directed_graphs_and_frames_count_as_the_sum_of_both_directions(score):
    D = nx.MultiDiGraph(list(nx.ring_of_cliques(4, 6).edges))
    D.add_weighted_edges_from([(1, 0, 2), (7, 1, 3), (7, 1, 1)])
    sets = [set(range(6)), set(range(5, 12))]
    expected = score(nx.MultiGraph(list(D.edges(data=True))), sets)
    frame = nx.to_pandas_adjacency(D)
    for G in D, nx.to_scipy_sparse_array(D, range(24)), frame, frame.iloc[::-1]:
        assert score(G, sets) == pytest.approx(expected, rel=1e-9, abs=0)


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match=r"resolution must be .* at least 0, not -1"):
        quality.overlapping_modularity(KARATE, FOUND, resolution=-1)
    with pytest.raises(ValueError, match=r"method must be .* not 'max'"):
        quality.overlapping_nmi(TRUTH, FOUND, method="max")
    with pytest.raises(TypeError, match=r"two_sided must be .* not 'no'"):
        quality.average_f1(TRUTH, FOUND, two_sided="no")
    with pytest.raises(TypeError, match=r"nodes must be .* not 34"):
        quality.omega_index(TRUTH, FOUND, nodes=34)
