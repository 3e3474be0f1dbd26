"""Every move's gain is the change of the one objective, and the sampler follows that objective."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from graphs import cliques
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from nx_neo._core._regions import find_regions
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph
from nx_neo._model import settings
from nx_neo._model._node_moves import Chain, Visitor
from nx_neo._model.backbone import backbone
from nx_neo._model.community_moves import Changes
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import DRAW, Sweeps
from nx_neo._model.objective import Expectation, fitted

WORKERS = Workers()


def objective(model):
    return Expectation.of(model, WORKERS).objective.sum()


def network_of(G):
    graph = backbone(read_graph(G, "weight")[1])
    return Network.of(graph, find_regions(graph))


@st.composite
def models(draw):
    """Random covers of two random regions, with or without weights and a cost of overlap."""
    rng, n = np.random.default_rng(draw(st.integers(0, 9999))), draw(st.integers(6, 24))
    parts = [nx.from_numpy_array(np.triu(rng.random((n, n)) < 0.5, 1)) for _ in range(2)]
    G = nx.disjoint_union_all([nx.compose(part, nx.cycle_graph(n)) for part in parts])
    spread = draw(st.sampled_from([0, 1]))
    nx.set_edge_attributes(G, {edge: rng.lognormal(0, spread) for edge in G.edges}, "weight")
    network, k = network_of(G), draw(st.integers(2, 16))
    inside = network.region[:, None] == np.arange(k) % network.regions
    held = inside & (rng.random((2 * n, k)) < draw(st.sampled_from([0.3, 0.8])))
    start = Memberships.from_pairs(pack(*held.nonzero()), 2 * n, k)
    model = fitted(Model.empty(network).founding(start), WORKERS).model
    tilt = np.outer([-0.3, 0.7], np.ones(network.regions))
    return replace(model, tilt=tilt, overlap_cost=np.full(network.regions, draw(st.floats(0, 1))))


def with_pairs(model, pairs):
    cover = Memberships.from_pairs(np.asarray(pairs, np.int64), model.memberships.n, model.k)
    return replace(model, memberships=cover)


@given(models())
def test_the_likelihood_is_the_sum_over_all_pairs_that_the_manual_states(model):
    network, U = model.network, model.memberships.matrix().toarray()
    stubs, leak = network.degree / np.maximum(U.sum(1), 1), np.where(U.any(1), U @ model.leak, 1)
    grade = np.zeros(2 * [len(U)], int)
    linked, home = network.graph.matrix().toarray() > 0, network.region[:, None]
    grade[network.graph.tails, network.graph.indices] = network.grades
    outside = np.outer(stubs * leak, stubs * leak) * model.background[home] * (home == home.T)
    inside = np.outer(stubs, stubs) * ((U * model.rate) @ U.T)
    weighed = (
        outside * model.weight_odds[0][home, grade] + inside * model.weight_odds[1][home, grade]
    )
    total = (
        np.log(weighed[linked]).sum() / 2 - np.triu((outside + inside) * (1 - linked / 2), 1).sum()
    )
    constant = network.degree @ np.log(np.maximum(network.degree, 1))
    found = Expectation.of(model, WORKERS).log_likelihood.sum()
    assert found + constant == pytest.approx(total, abs=1e-3)


@given(models(), st.integers(0, 99))
def test_the_gain_of_a_node_move_is_the_change_of_the_objective(model, node):
    cover, node = model.memberships, node % model.memberships.n
    for community, gain in Visitor(Chain(model, model.margin.copy())).gains(node).items():
        flipped = np.setxor1d(cover.pairs, [node << 32 | community])
        if cover.counts[node] < model.network.room[node] or len(flipped) < cover.total:
            change = objective(with_pairs(model, flipped)) - objective(model)
            assert gain == pytest.approx(change, abs=1e-3)


@given(models())
def test_the_gain_of_a_merge_or_a_deletion_is_the_change_of_the_objective(model):
    merges = [(a, b) for a, b in combinations(range(model.k), 2) if model.home[a] == model.home[b]]
    pairs = [*merges[:4], *((c, -1) for c in range(min(model.k, 4)))]
    if pairs:
        first, second = np.array(pairs, np.int32).T.copy()
        changes = Changes.weighed(Expectation.of(model, WORKERS), first, second, WORKERS)
        for j, gain in enumerate(changes.gain):
            change = objective(changes.applied(model, np.array([j]))) - objective(model)
            assert gain == pytest.approx(change, abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_sampler_agrees_with_enumeration(seed, monkeypatch):
    """Three nodes are torn between two cliques, while the cliques' own are held at home."""
    monkeypatch.setattr(settings, "CALM", 1e9)
    monkeypatch.setattr(settings, "SHORTLIST", 0)
    rng, torn = np.random.default_rng(seed), [10, 11, 12]
    G, groups = cliques(range(5), range(5, 10))
    nx.add_path(G, torn)
    for node, group in product(torn, groups):
        G.add_edges_from((node, int(j)) for j in rng.choice(sorted(group), 2))
    home = [i << 32 | i // 5 for i in range(10)]
    model = Model.empty(network_of(G)).founding(Memberships.from_pairs(np.array(home), 13, 2))
    margin = np.where(np.arange(13) < 10, np.inf, 0).astype(np.float32)
    model = replace(fitted(model, WORKERS).model, margin=margin)
    states = [
        home + [i << 32 | c for i, row in zip(torn, rows, strict=True) for c in row]
        for rows in product([(), (0,), (1,), (0, 1)], repeat=3)
    ]
    exact = softmax([objective(with_pairs(model, pairs)) for pairs in states])
    sweeps = Sweeps(model, rng, WORKERS)
    seen = Counter(tuple(sweeps.run(DRAW).pairs.tolist()) for _ in range(4000))
    sampled = np.array([seen[tuple(pairs)] for pairs in states])
    assert exact.max() < 0.5
    assert abs(sampled / sampled.sum() - exact).sum() / 2 < 0.07


@pytest.mark.parametrize("seed", range(5))
def test_regions_are_what_single_edges_join(seed):
    rng = np.random.default_rng(seed)
    G = nx.Graph((u, v) for u, v in rng.integers(150, size=(120, 2)).tolist() if u != v)
    G = nx.convert_node_labels_to_integers(nx.disjoint_union(G, nx.barbell_graph(4, 3)))
    region = find_regions(read_graph(G, None)[1])
    assert {(u, v) for u, v in G.edges if region[u] != region[v]} <= {
        edge for u, v in nx.bridges(G) for edge in ((u, v), (v, u))
    }
    for nodes in nx.utils.groups(dict(enumerate(region))).values():
        part = G.subgraph(nodes)
        assert nx.is_connected(part)
        assert not nx.has_bridges(nx.k_core(nx.Graph(part), 2))
        assert not nx.is_tree(part) or nodes == nx.node_connected_component(G, min(nodes))
