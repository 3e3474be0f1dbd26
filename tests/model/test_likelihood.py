"""The incremental gains of the kernels, against a dense likelihood written from its definition."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import xlogy

from nx_neo import planted_cover_graph
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph
from nx_neo._model import constants
from nx_neo._model._sweep import flip_gains
from nx_neo._model.model import Prior
from nx_neo._model.pruning import gains
from nx_neo._model.search import search

WORKERS = Workers()


@pytest.fixture(scope="module", params=["plain", "weighted"])
def model(request):
    G = planted_cover_graph(600, 10, 0.3, 0.05, mixing=0.15, seed=0)
    rng = np.random.default_rng(0)
    if request.param == "weighted":
        for u, v, data in G.edges(data=True):
            data["weight"] = rng.random() + any({u, v} <= c for c in G.graph["communities"]) / 4
    graph = read_graph(nx.convert_node_labels_to_integers(G), "weight")[1].without_isolated()
    return search(graph, Prior(), rng, WORKERS, Progress(False, 0)).assuming(overlap_cost=0)


def lifts(model):
    """The lift of each edge's weight class, and 0 where there is no edge."""
    edges = model.edges
    entries = model.lift[edges.marks], edges.indices, edges.indptr
    return sp.csr_array(entries, shape=(edges.n, edges.n)).toarray()


def rates(degree, U, cohesion, mass, background, lift):
    m = U.sum(axis=1)
    stubs, leak = degree / np.maximum(m, 1), np.where(m, U @ (1 - cohesion), 1)
    shared = (U * cohesion / mass) @ U.T
    return np.outer(stubs, stubs) * (np.outer(leak, leak) / background + lift * shared)


def fitted_rates(model, U, cohesion, lift):
    degree = model.edges.degree
    mass = degree / np.maximum(U.sum(axis=1), 1) @ U
    return rates(degree, U, cohesion, mass, degree.sum() - cohesion @ mass, lift)


def log_posterior(model, U, cohesion, deleted=None):
    lift, sizes, degree = lifts(model), U.sum(axis=0), model.edges.degree
    found = fitted_rates(model, U, cohesion, lift)
    if deleted is not None:  # among its members, the background is no likelier than chance
        excess = fitted_rates(model, U, cohesion, 0) - np.outer(degree, degree) / degree.sum()
        found -= np.outer(deleted, deleted) * np.maximum(excess, 0)
    likelihood = np.log(found[lift > 0]).sum() / 2
    prior = model.log_prior[U.sum(axis=1).astype(int)].sum() + xlogy(sizes, sizes / U.sum()).sum()
    return likelihood + prior - constants.COMMUNITY_COST * U.shape[1]


def test_each_node_expects_its_degree(model):
    expected = fitted_rates(model, model.memberships.matrix().toarray(), model.cohesion, 1)
    np.testing.assert_allclose(expected.sum(axis=1), model.edges.degree)


def test_the_likelihood_is_relative_to_the_configuration_model(model):
    U, lift, degree = model.memberships.matrix().toarray(), lifts(model), model.edges.degree
    ratio = fitted_rates(model, U, model.cohesion, lift) * degree.sum() / np.outer(degree, degree)
    ratio /= 1 + model.inner.sum() / degree.sum() * (lift - 1)
    found = model.log_likelihood(model.divide(WORKERS))
    assert found == pytest.approx(np.log(ratio[lift > 0]).sum() / 2, rel=1e-5)


def test_the_gain_of_joining_or_leaving(model):
    U, lift, degree = model.memberships.matrix().toarray(), lifts(model), model.edges.degree

    def conditional(node, row):
        changed, others = U.copy(), model.mass - model.stubs[node] * U[node]
        changed[node] = row
        own = rates(degree, changed, model.cohesion, others, model.background, lift)[node]
        prior = model.log_prior[int(row.sum())]
        prior += row @ np.log((U.sum(axis=0) - U[node]) / U.sum())
        prior -= constants.HUB_EVIDENCE * max(degree[node] / degree.mean() - 1, 0) * (not row.any())
        return model.weight * np.log(own[lift[node] > 0]).sum() + prior

    nodes = [*range(0, len(U), 20), *np.flatnonzero(U.sum(axis=1) == 0)[:5]]
    found, expected = np.transpose(
        [
            (gain, conditional(i, abs(U[i] - np.eye(model.k)[c])) - conditional(i, U[i]))
            for i in nodes
            for c, gain in flip_gains(model, i).items()
        ]
    )
    assert len(found) > 2 * len(nodes)
    # A change of leak is summed from two moments of the node's edges, and so is not exact.
    np.testing.assert_allclose(found, expected, atol=0.15, rtol=0.03)


def test_the_gain_of_deleting(model):
    U, k = model.memberships.matrix().toarray(), model.k
    changes = np.column_stack([np.arange(k), np.full(k, -1)]).astype(np.int32)
    expected = [
        log_posterior(model, np.delete(U, c, axis=1), np.delete(model.cohesion, c), U[:, c])
        for c in range(k)
    ]
    found = gains(model, model.divide(WORKERS), changes, WORKERS)
    np.testing.assert_allclose(found, expected - log_posterior(model, U, model.cohesion), rtol=0.15)


def test_the_gain_of_merging(model):
    """Half of community 0 is made a community of its own, so that one merge gains."""
    U = model.memberships.matrix(model.explained + 1e-9).toarray()
    half = U[:, 0] * (np.arange(len(U)) % 2)
    U[:, 0] -= half
    model = model.with_explained(sp.csr_array(np.column_stack([U, half])), np.arange(0))
    halved = np.isin(model.memberships.clusters, [0, model.k - 1])
    model = replace(model, explained=np.where(halved, 0.5, 1) * model.explained)
    U = model.memberships.matrix().toarray()

    def after_merging(other):
        merged, cohesion = np.delete(U, other, axis=1), np.delete(model.cohesion, other)
        merged[:, 0] = U[:, [0, other]].any(axis=1)
        tried = np.linspace(0.4, constants.MOST_COHESION, 9)
        return max(log_posterior(model, merged, np.append(c, cohesion[1:])) for c in tried)

    others = [1, 2, 3, model.k - 1]
    changes = np.array([(0, other) for other in others], np.int32)
    expected = list(map(after_merging, others)) - log_posterior(model, U, model.cohesion)
    assert expected[-1] > 0 > expected[:-1].max()
    found = gains(model, model.divide(WORKERS), changes, WORKERS)
    # The kernel also charges for lost density, as Bernoulli edges would: about ten nats here.
    np.testing.assert_allclose(found, expected, rtol=0.05, atol=13)
