import pickle
import random
import re
import warnings
from ast import literal_eval
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

import networkx as nx
import numpy as np
import oracle
import pytest
from hypothesis import assume, given, note
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from nx_neo import NEOWarning, neo_communities, neo_cover

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

WEIGHTS = [[1], [0, 1, 2, 3], [0.1, 0.2, 0.7, 1e3], [1e-30, 1e-9, 1, 1e30]]
NAMED_VALUE = r"(\w+)=([^\s,]+)"
STARTS = st.sampled_from(["lrsdp", "multilevel"])


@st.composite
def graphs(draw, palettes):
    """Graphs and multigraphs with cliques, self-loops, small components and isolated nodes."""
    n = draw(st.integers(1, 12) | st.integers(13, 40))
    G = nx.empty_graph(n, draw(st.sampled_from([nx.Graph, nx.MultiGraph])))
    rng, weights = random.Random(draw(st.integers(0, 999))), draw(st.sampled_from(palettes))
    nodes = st.integers(0, n - 1)
    edges = draw(st.lists(st.tuples(nodes, nodes), max_size=3 * n))
    edges += nx.gnm_random_graph(n, draw(st.sampled_from([0, n // 2, 2 * n])), rng).edges
    for clique in draw(st.lists(st.sets(nodes, max_size=8), max_size=4)):
        edges += nx.complete_graph(sorted(clique)).edges
    G.add_weighted_edges_from((u, v, rng.choice(weights)) for u, v in edges)
    note(f"{type(G).__name__} of {n} nodes: {list(G.edges(data='weight'))}")
    return G


@st.composite
def calls(draw, palettes=WEIGHTS, auto=True, sets=True):
    """A graph, and arguments that must be accepted."""

    def maybe_auto(value):
        return "auto" if auto and draw(st.booleans()) else value

    G = draw(graphs(palettes))
    n = len(G)
    k = draw(st.integers(1, min(n, 5)) | st.integers(1, n))
    beta = draw(st.sampled_from([0, 0.1, 0.29]) | st.floats(0, 0.99))
    least = max(-beta, k / n - 1)
    alpha = draw(
        st.sampled_from([least, 0, k - 1])
        | st.floats(least, min(k - 1, 0.5))
        | st.floats(least, k - 1)
    )
    members = st.sets(st.integers(0, n - 1), min_size=1)
    return G, {
        "k": maybe_auto(k),
        "alpha": maybe_auto(alpha),
        "beta": maybe_auto(beta),
        "init": draw(STARTS | st.lists(members, min_size=k, max_size=k) if sets else STARTS),
        "sigma": draw(st.sampled_from(["auto", "auto", "auto", 0, 0.3, 1])),
        "max_iter": draw(st.sampled_from([100, 1, 2])),
        "tol": draw(st.sampled_from([1e-3, 0, 0.5])),
        "seed": draw(st.integers(0, 9)),
        "guided": draw(st.sampled_from(["auto", "auto", True, False])),
    }


def isolated(G):
    return ~nx.to_numpy_array(G, multigraph_weight=max).any(axis=1)


def checked_cover(G, options):
    cover = neo_cover(G, **options)
    k, init = options["k"], options["init"]
    if not isinstance(init, str) and "auto" not in (options["alpha"], options["beta"]):
        k = len(init)
    oracle.check_contract(cover, k, options["alpha"], options["beta"], isolated(G))
    return cover


def outcome(G, options):
    cover = neo_cover(G, **options)
    return cover.communities, cover.history, cover.alpha, cover.beta


@pytest.mark.parametrize("k", ["given", "auto"])
@pytest.mark.parametrize("alpha", ["given", "auto"])
@pytest.mark.parametrize("beta", ["given", "auto"])
@given(calls(auto=False))
def test_budgets_order_history_and_objective(k, alpha, beta, call):
    G, options = call
    modes = {"k": k, "alpha": alpha, "beta": beta}
    cover = checked_cover(G, options | {name: "auto" for name in modes if modes[name] == "auto"})
    A, U = oracle.adjacency(G), cover.membership.toarray()
    assert cover.objective == pytest.approx(oracle.cut(A, U), abs=1e-9)
    shares = U * (A @ U) / np.maximum(A.sum(axis=1), 1e-300)[:, None]
    np.testing.assert_allclose(cover.strength.toarray(), shares, atol=1e-9)
    assert cover.n_iter <= options["max_iter"]
    assert cover.converged or cover.n_iter == options["max_iter"]


@given(calls([[1e-300, 3e-300], [1e300, 3e300], [5e-324, 1e-300, 1, 1e300, 1.7e308]]))
def test_extreme_weights(call):
    cover = checked_cover(*call)
    assert 0 <= cover.objective <= len(cover.communities)


@pytest.mark.parametrize(
    ("alpha", "beta", "total", "covered"),
    [(-0.29, 0.29, 71, 71), (0.285, 0, 129, 100), (0.004, 0, 100, 100), (-0.019, 0.019, 99, 99)],
)
def test_budgets_are_rounded_as_on_paper(alpha, beta, total, covered):
    U = neo_cover(nx.ring_of_cliques(10, 10), 10, alpha, beta, seed=0).membership.toarray()
    assert (U.sum(), U.any(axis=1).sum()) == (total, covered)


def test_the_budgets_of_a_known_cover_are_not_refused_for_their_rounding():
    cover = neo_cover(nx.path_graph(986), 2, 982 / 986 - 1, 4 / 986, seed=0)
    assert (cover.membership.sum(), len(cover.outliers)) == (982, 4)
    assert neo_communities(nx.path_graph(3), 2, 1 + 1e-12, 0) == [{0, 1, 2}] * 2


def test_a_graph_without_nodes_has_no_communities():
    assert neo_communities(nx.Graph()) == neo_communities(np.empty((0, 0))) == []


@given(calls(sets=False), st.randoms(use_true_random=True))
def test_node_order_changes_nothing(call, rng):
    G, options = call
    H = nx.empty_graph(rng.sample(list(G), len(G)), type(G))
    H.add_weighted_edges_from(G.edges(data="weight"))
    ours, theirs = neo_cover(G, **options), neo_cover(H, **options)
    assert ours == theirs
    assert theirs.nodes == list(H)
    assert (theirs.strength != ours.strength[theirs.nodes]).nnz == 0


@given(graphs(WEIGHTS), st.integers(0, 9))
def test_with_nothing_given_communities_are_connected_and_one_edge_gives_one(G, seed):
    linked = nx.Graph((u, v) for u, v, weight in G.edges(data="weight") if weight and u != v)
    assume(len(linked))
    cover = neo_cover(G, seed=seed)
    assert all(nx.is_connected(linked.subgraph(c)) and c <= set(linked) for c in cover)
    assert all(len(cover.communities_of(v)) < 2 for v, degree in linked.degree if degree == 1)
    assert neo_cover(G, len(cover), seed=seed) == cover


@given(st.integers(0, 7), st.integers(-12, 60), st.integers(-1, 10))
def test_exactly_the_stated_ranges_are_accepted(k, tenths_of_alpha, tenths_of_beta):
    G, alpha, beta = nx.path_graph(6), tenths_of_alpha / 10, tenths_of_beta / 10
    in_range = 1 <= k <= 6 and 0 <= beta < 1 and -beta <= alpha <= k - 1
    if in_range and oracle.budgets(6, alpha, beta)[0] >= k:
        assert len(neo_communities(G, k, alpha, beta, seed=0)) == k
    else:
        with pytest.raises(ValueError, match=r"^(k|alpha|beta)\b"):
            neo_communities(G, k, alpha, beta)


@given(calls(sets=False))
def test_lrsdp_changes_no_estimate_and_never_ends_worse(call):
    G, options = call
    relaxed, plain = (neo_cover(G, **options | {"init": init}) for init in ("lrsdp", "multilevel"))
    assert relaxed.membership.shape == plain.membership.shape
    assert (relaxed.alpha, relaxed.beta) == (plain.alpha, plain.beta)
    assert relaxed.objective <= plain.objective


@given(calls())
def test_estimates_passed_back_give_the_same_budgets(call):
    G, options = call
    first = neo_cover(G, **options)
    used = {"k": len(first.communities), "alpha": first.alpha, "beta": first.beta}
    if len(options["init"]) != len(first) and not isinstance(options["init"], str):
        used["init"] = "lrsdp"
    assert checked_cover(G, options | used).membership.sum() == first.membership.sum()


@given(calls(sets=False))
def test_guided_estimates_passed_back_give_the_same_communities(call):
    G, options = call
    first = neo_cover(G, **options | {"guided": True})
    used = {"k": len(first), "alpha": first.alpha, "beta": first.beta, "guided": True}
    assert neo_cover(G, **options | used) == first


@given(calls(auto=False, sets=False))
def test_history_starts_at_a_start_that_keeps_the_budgets(call):
    G, options = call
    assume(not isolated(G).any())
    first = neo_cover(G, **options)
    again = checked_cover(G, options | {"init": first.communities, "guided": False})
    assert again.history[0] == pytest.approx(first.objective, abs=1e-9)


@given(calls(), st.randoms(use_true_random=True), st.integers(-800, 800), st.sampled_from([1, 3]))
def test_edge_order_scale_and_n_jobs_change_nothing(call, rng, exponent, n_jobs):
    G, options = call
    edges = [(v, u, weight * 2.0**exponent) for u, v, weight in G.edges(data="weight")]
    H = nx.create_empty_copy(G)
    H.add_weighted_edges_from(rng.sample(edges, len(edges)))
    assert outcome(H, options | {"n_jobs": n_jobs}) == outcome(G, options | {"n_jobs": None})


@given(calls())
def test_a_call_leaves_no_trace(call):
    def world():
        return pickle.dumps((list(G.adjacency()), G.graph, options, random.getstate()))

    G, options = call
    before, limits = world(), threadpool_info()
    numpy_state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
        neo_cover(G, **options)
    assert world() == before
    assert pickle.dumps(np.random.get_state()) == numpy_state  # noqa: NPY002
    assert threadpool_info() == limits
    assert not printed.getvalue()


def test_no_seed_draws_from_the_global_state():
    def after_seeding(seed):
        random.seed(seed)
        return neo_communities(nx.cycle_graph(60), 5, 0, 0)

    assert after_seeding(0) == after_seeding(0) != after_seeding(1)


@given(calls(auto=False), st.integers(1, 5))
def test_isolated_nodes_within_beta_change_nothing(call, extra):
    G, options = call
    assume(not isolated(G).any())
    total, covered = oracle.budgets(len(G), options["alpha"], options["beta"])
    H = nx.compose(nx.empty_graph(range(-extra, 0), type(G)), G)
    same_budgets = {"alpha": (total - len(H)) / len(H), "beta": (len(H) - covered) / len(H)}
    assert outcome(H, options | same_budgets)[:2] == outcome(G, options)[:2]


def cover_and_remedies(G, options):
    with warnings.catch_warnings(record=True, action="always", category=NEOWarning) as caught:
        cover = neo_cover(G, **options)
    return cover, [str(w.message) for w in caught if "isolated" in str(w.message)]


@given(calls(), st.integers(1, 3))
def test_placing_an_isolated_node_warns_with_a_remedy_that_works(call, extra):
    G, options = call
    G.add_nodes_from(range(len(G), len(G) + extra))
    assume(options["alpha"] == "auto" or options["alpha"] >= 0)
    isolates = set(np.flatnonzero(isolated(G)).tolist())
    cover, remedies = cover_and_remedies(G, options)
    assert len(remedies) == (not isolates <= cover.outliers)
    if remedies and len(isolates) < len(G):
        named = {name: literal_eval(text) for name, text in re.findall(NAMED_VALUE, remedies[0])}
        assert {"alpha", "beta"} <= named.keys()
        cover, remedies = cover_and_remedies(G, options | named)
        assert isolates <= cover.outliers
        assert not remedies
