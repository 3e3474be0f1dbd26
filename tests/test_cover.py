import copy
import logging
import pickle
import re
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from nx_neo import Cover, neo_cover, neo_kmeans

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
    assert repr(neo_cover(nx.Graph([(0, 0)]))) == (
        "<Cover: 1 community of 1 node, 0 shared, 0 outliers, objective 0>"
    )


def test_html_lists_the_strongest_members_first_and_keeps_names_as_text():
    names = ["<script>x</script>", "a & b", "</td>", *"defghi"]
    assert table(bow_tie(names)) == [
        ["0", "5", "1", "e, f, g, h, d"],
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
    cover = Cover._build("abc", strength, **facts, confidence=1 - strength.data, parents=[7, 8, 9])
    assert cover.communities == [set("abc"), set("ab"), set("ac")]
    assert cover.strength.toarray().tolist() == [[0.3, 0.2, 0], [0.5, 0.4, 0], [0.7, 0, 0.6]]
    assert cover.confidence.data.tolist() == (1 - cover.strength.data).tolist()
    assert (cover.parents, cover.history, cover.row_labels) == ([9, 8, 7], [2], None)
