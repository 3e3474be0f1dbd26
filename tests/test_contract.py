import random

import networkx as nx
import oracle
import pytest
from hypothesis import assume, given, note
from hypothesis import strategies as st

from nx_neo import neo_communities, neo_cover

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
    }


def isolated(G):
    return ~nx.to_numpy_array(G, multigraph_weight=max).any(axis=1)


def checked_cover(G, options):
    cover = neo_cover(G, **options)
    k = options["k"] if isinstance(options["init"], str) else len(options["init"])
    oracle.check_contract(cover, k, options["alpha"], options["beta"], isolated(G))
    return cover


def outcome(G, options):
    cover = neo_cover(G, **options)
    return cover.communities, cover.history, cover.alpha, cover.beta


@pytest.mark.parametrize(
    ("alpha", "beta", "total", "covered"),
    [(-0.29, 0.29, 71, 71), (0.285, 0, 129, 100), (0.004, 0, 100, 100), (-0.019, 0.019, 99, 99)],
)
def test_budgets_are_rounded_as_on_paper(alpha, beta, total, covered):
    U = neo_cover(nx.ring_of_cliques(10, 10), 10, alpha, beta, seed=0).membership.toarray()
    assert (U.sum(), U.any(axis=1).sum()) == (total, covered)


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


@given(calls(auto=False, sets=False))
def test_history_starts_at_a_start_that_keeps_the_budgets(call):
    G, options = call
    assume(not isolated(G).any())
    first = neo_cover(G, **options)
    again = checked_cover(G, options | {"init": first.communities})
    assert again.history[0] == pytest.approx(first.objective, abs=1e-9)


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
