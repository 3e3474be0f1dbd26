import copy
import logging
import pickle
import random
import re
import sys
from collections.abc import Sequence
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from nx_neo import Cover, neo_cover, neo_kmeans, quality
from nx_neo._result.record import Record

PHASES = ["start", "iterate", "relax", "refine"]
FIELDS = "communities outliers nodes objective history alpha beta n_iter converged".split()  # noqa: SIM905


def bow_tie(names=range(9), **options):
    """Cliques on the nodes 0 to 3 and 3 to 7, and the isolated node 8."""
    G = nx.compose(nx.complete_graph(4), nx.complete_graph(range(3, 8)))
    G.add_node(8)
    return neo_cover(nx.relabel_nodes(G, dict(enumerate(names))), 2, 0, 1 / 9, seed=0, **options)


def of_vectors():
    return neo_kmeans([[0.0], [1], [2], [10], [11], [50]], 2, -1 / 6, 1 / 6, init=[[1], [10]])


def contents(cover):
    arrays = cover.membership.toarray(), cover.strength.toarray(), cover.centers
    return [getattr(cover, name) for name in FIELDS], [np.asarray(a).tolist() for a in arrays]


def table(cover):
    rows = ElementTree.fromstring(cover._repr_html_()).iter("tr")
    return [["".join(cell.itertext()) for cell in row] for row in rows][1:]


def test_the_fields_describe_one_cover():
    cover = bow_tie("abcdefghi")
    assert cover.communities == [set("defgh"), set("abcd")]
    assert (cover.outliers, cover.nodes, cover.centers) == ({"i"}, list("abcdefghi"), None)
    assert cover.membership.dtype == bool
    assert cover.strength.toarray()[2:5].tolist() == [[0, 1], [4 / 7, 3 / 7], [1, 0]]
    assert cover.objective == pytest.approx(3 / 23 + 4 / 16)


def test_a_cover_is_a_sequence():
    sets = [{1, 2}, {3}, {1, 2}]
    cover = Cover(sets)
    assert isinstance(cover, Sequence)
    assert (cover.index({3}), cover.index({1, 2}, 1), cover.count({1, 2})) == (1, 2, 2)
    assert random.Random(0).sample(cover, 2) == random.Random(0).sample(sets, 2)
    with pytest.raises(ValueError):  # noqa: PT011 (the standard library gives no message)
        cover.index({4})


def test_communities_of():
    cover = bow_tie("abcdefghi")
    assert [cover.communities_of(node) for node in "adhi"] == [[1], [0, 1], [0], []]
    assert of_vectors().communities_of(np.int64(4)) == [1]
    with pytest.raises(KeyError, match="0 is not a node"):
        cover.communities_of(0)
    with pytest.raises(KeyError, match="-1 is not a node"):
        of_vectors().communities_of(-1)


def test_repr_is_one_short_line():
    assert repr(bow_tie()) == (
        "<Cover: 2 communities of 9 nodes, 1 shared, 1 outlier, objective 0.3804>"
    )
    assert repr(neo_cover(nx.Graph([(0, 0)]), 1, 0, 0)) == (
        "<Cover: 1 community of 1 node, 0 shared, 0 outliers, objective 0>"
    )


def test_html_lists_the_best_linked_members_first_and_keeps_names_as_text():
    names = ["<script>x</script>", "a & b", "</td>", *"defghi"]
    assert table(bow_tie(names)) == [
        ["0", "5", "1", "d, e, f, g, h"],
        ["1", "4", "1", "<script>x</script>, a & b, </td>, d"],
    ]


def test_html_of_many_communities_is_cut_short():
    *shown, rest = table(neo_cover(nx.caveman_graph(25, 8), 25, 0, 0, seed=0))
    assert [len(row[-1].split(", ")) for row in shown] == [5] * 10
    assert rest == ["and 15 more"]


@pytest.mark.parametrize(
    "names",
    [range(9), "abcdefghi", [(j, j) for j in range(9)], [*range(8), 2.5], [*range(8), "1"]],
    ids=["integers", "text", "tuples", "numbers", "mixed"],
)
def test_to_pandas_has_a_row_for_each_membership_and_outlier(names):
    frame = bow_tie(names).to_pandas()
    assert list(frame.columns) == ["node", "community", "strength"]
    expected = [names[j] for j in (0, 1, 2, 3, 3, 4, 5, 6, 7, 8)]
    assert list(map(repr, frame["node"].tolist())) == list(map(repr, expected))
    assert frame["community"].tolist() == [1, 1, 1, 0, 1, 0, 0, 0, 0, -1]
    assert frame["strength"].tolist() == [1, 1, 1, 4 / 7, 3 / 7, 1, 1, 1, 1, 0]


@pytest.mark.parametrize("make", [bow_tie, of_vectors])
@pytest.mark.parametrize("clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
def test_pickles_and_copies(make, clone):
    cover = make()
    assert contents(clone(cover)) == contents(cover)
    assert clone(cover).communities_of(3) == cover.communities_of(3)


@pytest.mark.parametrize("name", [*FIELDS, "membership", "strength", "centers", "new"])
def test_attributes_cannot_be_set_or_deleted(name):
    cover = of_vectors()
    with pytest.raises(AttributeError, match="read-only"):
        setattr(cover, name, None)
    with pytest.raises(AttributeError):
        delattr(cover, name)


def test_changing_what_it_returns_leaves_it_alone():
    cover = of_vectors()
    for collection in cover.communities[0], cover.outliers, cover.nodes, cover.history:
        collection.clear()
    for matrix in cover.membership, cover.strength:
        matrix.data[:], matrix.indices[:], matrix.indptr[:] = 0, 0, 0
    cover.centers[:] = 0
    assert contents(cover) == contents(of_vectors())


def test_changing_the_graph_leaves_it_alone():
    G = nx.barbell_graph(4, 0)
    cover = neo_cover(G, 2, 0, 0, seed=0)
    G.clear()
    assert cover.communities == [{0, 1, 2, 3}, {4, 5, 6, 7}]


@pytest.mark.parametrize(("init", "phases"), [("lrsdp", PHASES), ("multilevel", PHASES[:2])])
def test_progress_shows_each_phase_and_changes_nothing(init, phases, capsys):
    assert contents(bow_tie(init=init, progress=True)) == contents(bow_tie(init=init))
    out, err = capsys.readouterr()
    assert not out
    assert list(dict.fromkeys(re.findall(r"([a-z]+):", err))) == phases
    assert f"{len(phases)}/{len(phases)}" in err.split("\r")[-1]


def test_phases_and_steps_are_logged(caplog):
    start = [set(range(0, 34, 2)), set(range(1, 34, 2))]
    with caplog.at_level(logging.INFO, "nx_neo"):
        bow_tie()
    assert [message.partition(":")[0] for message in caplog.messages] == PHASES
    with caplog.at_level(logging.DEBUG, "nx_neo"):
        cover = neo_cover(nx.karate_club_graph(), 2, 0, 0, init=start, seed=0)
    assert any(message.startswith(f"iteration {cover.n_iter}:") for message in caplog.messages)


@pytest.mark.parametrize(
    ("module", "call", "message"),
    [
        ("pandas", lambda: bow_tie().to_pandas(), r"to_pandas needs pandas.*\[pandas\]"),
        ("tqdm.auto", lambda: bow_tie(progress=True), r"pip install tqdm.*\[progress\]"),
    ],
)
def test_a_missing_extra_says_what_to_install(module, call, message, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    assert bow_tie()._repr_html_()
    with pytest.raises(ImportError, match=message):
        call()


def test_what_goes_with_a_community_follows_it_through_the_sort():
    strength = sp.csr_array([[0.1, 0.2, 0.3], [0, 0.4, 0.5], [0.6, 0, 0.7]])
    strength.data[0] = 0
    facts = {"history": 2, "converged": True, "alpha": 0, "beta": 0}
    cover = Cover(Record.build("abc", strength, **facts, confidence=1 - strength.data))
    assert cover.communities == [set("abc"), set("ab"), set("ac")]
    assert cover.strength.toarray().tolist() == [[0.3, 0.2, 0], [0.5, 0.4, 0], [0.7, 0, 0.6]]
    assert cover.confidence.data.tolist() == (1 - cover.strength.data).tolist()
    assert (cover.parents, cover.history, cover.row_labels) == (None, [2], None)


def test_a_cover_of_sets_keeps_their_order_and_knows_no_more_than_they_tell():
    sets = [{"c"}, set(), {"a", "b", "c"}]
    cover = Cover(sets, nx.path_graph("dcba"))
    sets[0].clear()
    assert cover.communities == [{"c"}, set(), {"a", "b", "c"}]
    assert (cover.nodes, cover.outliers) == (list("dcba"), {"d"})
    assert (cover.alpha, cover.beta, cover.communities_of("c")) == (0, 0.25, [0, 2])
    unknown = "strength confidence objective history n_iter converged centers parents row_labels"
    assert {getattr(cover, name) for name in unknown.split()} == {None}
    assert repr(cover) == "<Cover: 3 communities of 4 nodes, 1 shared, 1 outlier>"
    assert table(cover) == [["0", "1", "1", "c"], ["1", "0", "0", ""], ["2", "3", "1", "c, b, a"]]
    assert cover.to_pandas()["strength"].isna().tolist() == [False, True, True, True, True]


def test_the_nodes_of_a_cover_of_sets():
    assert Cover([{30, 2}, {10}]).nodes == [2, 10, 30]
    assert Cover([{1, "b"}, {"a"}]).nodes == ["a", "b", 1]
    assert Cover([{5}], range(4, 7)).outliers == {4, 6}
    assert Cover(bow_tie()).nodes == list(range(9))
    assert repr(Cover([])) == "<Cover: 0 communities of 0 nodes, 0 shared, 0 outliers>"


@pytest.mark.parametrize(
    ("nodes", "error", "message"),
    [
        ([0], ValueError, r"communities\[0\] holds 1, which is not in nodes"),
        ([0, 1, 1], ValueError, "1 is there 2 times"),
        (2, TypeError, "nodes must be a graph or a list of nodes, not 2"),
        ([[0], [1]], TypeError, "nodes must hold hashable nodes"),
    ],
)
def test_bad_nodes_are_refused(nodes, error, message):
    with pytest.raises(error, match=message):
        Cover([{0, 1}], nodes)


def test_a_cover_acts_as_a_list_of_sets():
    cover = bow_tie()
    sets = [set(range(3, 8)), set(range(4))]
    assert (len(cover), list(cover), cover[::-1]) == (2, sets, sets[::-1])
    assert [cover[0], cover[np.int64(1)], cover[-2]] == [*sets, sets[0]]
    cover[0].clear()
    assert sets[0] in cover
    for position in 2, -3:
        with pytest.raises(IndexError, match=f"no community {position} in a cover of 2"):
            cover[position]


def test_networkx_takes_a_cover():
    G, sets = nx.barbell_graph(4, 0), [set(range(4)), set(range(4, 8))]
    for function in nx.community.modularity, nx.community.partition_quality:
        assert function(G, Cover(sets)) == function(G, sets)
    assert len(nx.quotient_graph(G, Cover(sets)).edges) == 1


def test_covers_are_equal_by_content():
    cover = bow_tie()
    same = Cover(cover.communities, cover.nodes[::-1])
    assert cover == same
    assert len({cover, same}) == 1
    assert cover != Cover(cover.communities)
    assert cover != Cover(cover[::-1], cover.nodes)
    assert cover != cover.communities


@pytest.mark.parametrize("make", [bow_tie, of_vectors])
def test_scikit_learn_takes_the_matrices(make):
    cover = make()
    for matrix in cover.strength, cover.membership:
        assert matrix.indices.dtype == matrix.indptr.dtype == np.int32


def labelled(index):
    strength = sp.csr_array([[1, 0], [0.5, 0.25], [0, 0]])
    facts = {"history": 1, "converged": True, "alpha": 0, "beta": 0.5, "row_labels": index}
    return Cover(Record.build(range(3), strength, confidence=np.array([0.9, 0.8, 0.7]), **facts))


def test_to_pandas_adds_the_confidence_on_request():
    assert list(labelled(None).to_pandas()) == ["node", "community", "strength"]
    confidence = labelled(None).to_pandas(confidence=True)["confidence"]
    assert confidence.tolist() == pytest.approx([0.9, 0.8, 0.7, np.nan], nan_ok=True)


@pytest.mark.parametrize("index", [[2, 0, 1], [["b", "a", "a"], [1, 2, 1]]], ids=["flat", "multi"])
def test_to_pandas_joins_a_shuffled_frame(index):
    frame = pd.DataFrame({"x": ["first", "second", "third"]}, index).rename_axis(
        ["a", "b"][: np.ndim(index)]
    )
    cover = labelled(frame.index)
    assert cover.to_pandas().index.tolist() == [0, 1, 2, 3]
    joined = frame.join(cover.to_pandas(row_labels=True))
    assert joined.groupby("x")["community"].agg(list).tolist() == [[0], [0, 1], [-1]]


@pytest.mark.parametrize("option", ["confidence", "row_labels"])
def test_to_pandas_says_what_a_cover_lacks(option):
    with pytest.raises(ValueError, match=f"has no {option}"):
        Cover([{0}]).to_pandas(**{option: True})


@pytest.mark.parametrize("weight", ["weight", None])
def test_summary(weight):
    G = nx.les_miserables_graph()
    cover = Cover([*nx.community.k_clique_communities(G, 5), {"Valjean"}])
    summary = cover.summary(G, weight=weight)
    assert summary["conductance"].tolist() == quality.conductance(G, cover, weight=weight)
    assert (summary["significance"] == quality.significance(G, cover, weight=weight)).all()
    for j, row in summary.iterrows():
        inner = G.subgraph(cover[j])
        shared = sum(len(cover.communities_of(node)) > 1 for node in inner)
        assert (row["size"], row["shared"]) == (len(inner), shared)
        assert row["density"] == pytest.approx(nx.density(inner))
        degree = dict(inner.degree(weight=weight))
        own = [degree[node] for node in inner if len(cover.communities_of(node)) == 1]
        top = [degree[node] for node in row["top_members"] if len(cover.communities_of(node)) == 1]
        assert top == sorted(own, reverse=True)[: len(top)]
        assert len(row["top_members"]) == min(len(inner), 5)


def test_the_message_about_confidence_names_each_cover_that_has_none():
    cases = {"unguided call": bow_tie(), "vectors": of_vectors(), "from sets": Cover([{0}])}
    for case, cover in cases.items():
        with pytest.raises(ValueError, match=f"none for.*{case}"):
            cover.to_pandas(confidence=True)


def test_a_label_is_the_strongest_community():
    strength = sp.csr_array([[1, 0], [0.25, 0.5], [0, 0], [0.5, 0.5], [1, 0]])
    cover = Cover(Record.build("edcba", strength, history=1, converged=True, alpha=0.2, beta=0.2))
    assert cover.labels.tolist() == [0, 1, -1, 0, 0]
    assert Cover(cover).labels.tolist() == [0, 0, -1, 0, 0]
    assert Cover([], nodes=["a", "b"]).labels.tolist() == [-1, -1]
    assert Cover([]).labels.tolist() == []


def test_among_keeps_what_is_known_of_those_nodes(tmp_path):
    part = labelled(pd.Index(["x", "y", "z"])).among(iter([2, 1]))
    assert (part.nodes, part.communities, part.outliers) == ([1, 2], [{1}, {1}], {2})
    assert part.strength.toarray().tolist() == [[0.5, 0.25], [0, 0]]
    assert part.confidence.toarray().tolist() == [[0.8, 0.7], [0, 0]]
    assert part.row_labels.tolist() == ["y", "z"]
    assert (part.alpha, part.beta, part.objective, part.converged) == (0, 0.5, None, None)
    part.save(tmp_path / "part.json")
    assert contents(Cover.load(tmp_path / "part.json")) == contents(part)


@pytest.mark.parametrize(("rows", "sets", "centers"), [([3, 5], [{3}], [[10.5]]), ([], [], None)])
def test_among_leaves_out_the_communities_that_it_empties(rows, sets, centers, tmp_path):
    part = of_vectors().among(rows)
    assert (part.communities, np.asarray(part.centers).tolist()) == (sets, centers)
    part.save(tmp_path / "part.json")
    assert Cover.load(tmp_path / "part.json") == part


def test_among_a_subgraph_can_be_measured_on_it():
    G = nx.ring_of_cliques(3, 4)
    H = G.subgraph(range(6, 12))
    part = Cover([range(4), range(4, 8), range(8, 12)]).among(H)
    assert part.summary(H)["size"].tolist() == [2, 4]
    assert part.labels.tolist() == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("nodes", "error", "message"),
    [
        ([0, "x"], ValueError, "'x', which is not a node"),
        (np.array([True, False, True]), TypeError, "not mark them"),
        (1, TypeError, "set or list of nodes"),
    ],
)
def test_among_refuses_what_are_not_its_nodes(nodes, error, message):
    with pytest.raises(error, match=message):
        Cover([{0, 1, 2}]).among(nodes)
