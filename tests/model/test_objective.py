"""Every move's gain is the change of the one objective, and the sampler follows that objective."""

from collections import Counter
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from graphs import cliques
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from nx_neo._core.backbone import TEMPERED, backbone
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph
from nx_neo._model._fitting import log_likelihood
from nx_neo._model._neighbourhood import Neighbourhood
from nx_neo._model.model import Model


def model_of(G, start, rng):
    model = Model(backbone(read_graph(G, "weight")[1]), rng, Workers())
    model.add(start)
    model.refit()
    return model


@st.composite
def models(draw):
    """Random covers of a random graph, with or without weights and a cost of overlap."""
    rng, n = np.random.default_rng(draw(st.integers(0, 9999))), draw(st.integers(6, 24))
    k = draw(st.integers(2, 10))
    held = rng.random((n, k)) < draw(st.sampled_from([0.3, 0.8]))
    G = nx.compose(nx.from_numpy_array(np.triu(rng.random((n, n)) < 0.5, 1)), nx.cycle_graph(n))
    spread = draw(st.sampled_from([0, 1]))
    for u, v, data in G.edges(data=True):
        data["weight"] = rng.lognormal(spread * (held[u] & held[v]).sum(), spread)
    model = model_of(G, Memberships.from_pairs(pack(*held.nonzero()), n, k), rng)
    model.keep(model.cover.sizes > 1)
    model.refit()
    model.overlap_cost = draw(st.floats(0, 1))
    return model


def objective_with(model, pairs):
    """Return the objective of other memberships, under the model's parameters."""
    cover, table = model.cover, model.communities
    model.load(Memberships.from_pairs(np.asarray(pairs, np.int64), model.n, model.k), table.copy())
    objective = model.evaluate()
    model.load(cover, table)
    return objective


@given(models())
def test_the_likelihood_is_the_sum_over_all_pairs_that_the_manual_states(model):
    graph, U, table = model.graph, model.cover.matrix().toarray(), model.communities
    degree, linked = np.diff(graph.indptr), graph.matrix().toarray() > 0
    stubs, leak = degree / np.maximum(U.sum(1), 1), np.where(U.any(1), U @ table["leak"], 1)
    outside = np.outer(stubs * leak, stubs * leak) * model.background
    inside = np.outer(stubs, stubs) * ((U * table["rate"]) @ U.T)
    grade = np.searchsorted(TEMPERED, graph.edge_weight) * (not graph.unweighted)
    lift, background_lift = (np.asarray(x)[grade] for x in (model.lift, model.background_lift))
    ends = graph.tails, graph.indices
    weighed = background_lift * (outside[ends] + lift * inside[ends])
    total = np.log(weighed).sum() / 2 - np.triu((outside + inside) * (1 - linked / 2), 1).sum()
    model.evaluate()
    assert log_likelihood(model) + degree @ np.log(degree) == pytest.approx(total, abs=1e-3)


@given(models(), st.integers(0, 99))
def test_the_gain_of_a_node_move_is_the_change_of_the_objective(model, node):
    node, before = node % model.n, model.evaluate()
    for community, gain in Neighbourhood(model).gains(node).items():
        flipped = np.setxor1d(model.cover.pairs, [node << 32 | community])
        assert gain == pytest.approx(objective_with(model, flipped) - before, abs=1e-3)


@given(models())
def test_the_gain_of_a_merge_or_a_deletion_is_the_change_of_the_objective(model):
    cover, table = model.cover, model.communities
    merges = list(combinations(range(model.k), 2))[:4]
    for pair in [*merges, *((c, -1) for c in range(min(model.k, 4)))]:
        model.load(cover, table.copy())
        before, change = model.evaluate(), np.array([pair], np.int32)
        results = model.weigh(change)
        model.apply(change, results)
        assert results[0, 0] == pytest.approx(model.evaluate() - before, abs=2e-3)


@given(models())
def test_the_sums_that_moves_keep_are_those_of_the_cover(model):
    for sampling in True, True, False:
        model.sweep(sampling=sampling)
    kept = model.communities.copy(), model.background_mass, model.evaluate()
    model.load(model.cover, model.communities.copy())
    for field in "mass", "size", "log_size":
        np.testing.assert_allclose(kept[0][field], model.communities[field], atol=1e-6)
    assert kept[1:] == pytest.approx((model.background_mass, model.evaluate()))


@pytest.mark.parametrize("seed", range(3))
def test_the_sampler_agrees_with_enumeration(seed):
    """Three nodes are torn between two cliques, while the cliques' own are held at home."""
    rng, torn = np.random.default_rng(seed), [10, 11, 12]
    G, groups = cliques(range(5), range(5, 10))
    nx.add_path(G, torn)
    for node, group in product(torn, groups):
        G.add_edges_from((node, int(j)) for j in rng.choice(sorted(group), 2))
    home = [i << 32 | i // 5 for i in range(10)]
    model = model_of(G, Memberships.from_pairs(np.array(home), 13, 2), rng)
    states = [
        home + [i << 32 | c for i, row in zip(torn, rows, strict=True) for c in row]
        for rows in product([(), (0,), (1,), (0, 1)], repeat=3)
    ]
    exact, seen = softmax([objective_with(model, pairs) for pairs in states]), Counter()
    for _ in range(4000):
        np.asarray(model.margin)[:] = [np.inf] * 10 + [0] * 3
        model.sweep(sampling=True)
        seen[tuple(model.cover.pairs.tolist())] += 1
    sampled = np.array([seen[tuple(pairs)] for pairs in states])
    assert exact.max() < 0.5
    assert abs(sampled / sampled.sum() - exact).sum() / 2 < 0.07
