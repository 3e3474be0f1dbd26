"""The method and its contract in plain dense NumPy, sharing no code with nx_neo.

U is an n×k boolean membership matrix, A an adjacency matrix, K a kernel and w the point weights.
"""

import math
from itertools import product

import networkx as nx
import numpy as np


def budgets(n, alpha, beta):
    """The number of memberships, and the least number of points that have one."""
    covered = n - math.floor(beta * n + 1e-9)
    return max(n + math.floor(alpha * n + 0.5 + 1e-9), covered), covered


def keeps_budgets(U, total, covered):
    """Tell it of one membership matrix, or of each in a stack."""
    filled = U.any(axis=-2).all(axis=-1)
    return filled & (U.sum(axis=(-2, -1)) == total) & (U.any(axis=-1).sum(axis=-1) >= covered)


def as_sets(U):
    return {frozenset(np.flatnonzero(column).tolist()) for column in U.T}


def groups(cover):
    return set(map(frozenset, cover.communities))


def adjacency(G, weight="weight"):
    A = nx.to_numpy_array(G, weight=weight)
    return A + np.diag(A.diagonal())


def cut(A, U):
    """The extended normalized cut of one membership matrix, or of each in a stack."""
    leaving, volumes = ((A @ ~U) * U).sum(axis=-2), A.sum(axis=1) @ U
    return np.divide(leaving, volumes, out=np.ones_like(volumes), where=volumes > 0).sum(axis=-1)


def least_cut(A, k, alpha, beta):
    """Try every cover."""
    subsets = np.array(list(product([False, True], repeat=len(A))))
    covers = subsets[np.indices([len(subsets)] * k).reshape(k, -1)].transpose(1, 2, 0)
    return cut(A, covers[keeps_budgets(covers, *budgets(len(A), alpha, beta))]).min()


def kernel(A, sigma):
    w = A.sum(axis=1)
    return np.diag(sigma / w) + A / np.outer(w, w), w


def kernel_prices(K, w, U):
    """Each point's weight times its squared distance to each mean."""
    means = w[:, None] * U / (w @ U)
    return w[:, None] * (K.diagonal()[:, None] - 2 * K @ means + np.diag(means.T @ K @ means))


def assign(prices, total, covered):
    """The two steps of the paper, on a full table."""
    U = np.zeros(prices.shape, bool)
    rows = np.argsort(prices.min(axis=1), kind="stable")[:covered]
    U[rows, prices.argmin(axis=1)[rows]] = True
    U.flat[np.argsort(np.where(U, np.inf, prices), None, "stable")[: total - covered]] = True
    return U


def repair(U, prices):
    """Move the dearest pair that its cluster can spare to each empty cluster."""
    U, spare = U.copy(), U.copy()
    for empty in np.flatnonzero(~U.any(axis=0)):
        spare &= U & (U.sum(axis=0) > 1)
        dearest = np.argsort(np.where(spare, prices, -np.inf), None, "stable")[-1]
        point, cluster = divmod(dearest, U.shape[1])
        U[point, cluster], U[point, empty] = False, True
    return U


def graph_prices(A, U, sigma):
    """Leave out the term of self-loops, and round so that prices that are equal on paper tie."""
    K, w = kernel(A, sigma)
    return (kernel_prices(K, w, U) - (A.diagonal() / w)[:, None]).round(11)


def descent(A, U, alpha, beta, sigma):
    """Yield the states within the budgets, until a step fails to lower the cut."""
    budget, lowest = budgets(len(A), alpha, beta), np.inf
    if keeps_budgets(U, *budget):
        lowest = cut(A, U)
        yield U
    while True:
        prices = graph_prices(A, U, sigma)
        U = repair(assign(prices, *budget), prices)
        if cut(A, U) > lowest - 1e-12:
            return
        lowest = cut(A, U)
        yield U


def check_contract(cover, k, alpha, beta, idle):
    """Assert what every result promises. `idle` marks isolated nodes, or rows of weight 0."""
    U, nodes = cover.membership.toarray(), cover.nodes
    counts, sizes = U.sum(axis=1), U.sum(axis=0).tolist()
    assert cover.communities == [{nodes[i] for i in np.flatnonzero(column)} for column in U.T]
    assert cover.outliers == {nodes[i] for i in np.flatnonzero(counts == 0)}

    assert k in ("auto", len(sizes))
    assert alpha in ("auto", cover.alpha)
    assert beta in ("auto", cover.beta)
    if (alpha, beta) == (0, "auto"):
        assert cover.beta == 0
    n, k = U.shape
    assert 1 <= k <= n == len(idle)
    assert 0 <= cover.beta < 1
    assert -cover.beta - 1e-9 <= cover.alpha <= k - 1 + 1e-9
    total, covered = budgets(n, cover.alpha, cover.beta)
    assert keeps_budgets(U, total, covered)
    assert sizes == sorted(sizes, reverse=True)

    assert (np.diff(cover.history) <= 0).all()
    assert (cover.history[-1], len(cover.history) - 1) == (cover.objective, cover.n_iter)
    assert ((cover.strength.data >= 0) & (cover.strength.data <= 1)).all()
    assert not cover.strength[idle].data.any()

    if not U[~idle].all():  # otherwise no other pair is left
        assert counts[idle].max(initial=0) <= 1
        assert counts[idle].sum() == max(idle.sum() - (n - covered), 0)
