"""Random graphs whose overlapping communities and outliers are known."""

import math
from collections.abc import Callable
from typing import TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_neo._core.budget import Budget
from nx_neo._core.typing import Seed
from nx_neo._input.arguments import Request, real_number, whole_number
from nx_neo._input.memory import check_fits
from nx_neo._input.seed import generator

_Integers: TypeAlias = NDArray[np.int64]
_Pairs: TypeAlias = tuple[_Integers, _Integers]

_SIZE_RATIO = 4  # of the largest community to the smallest, at most
_DEGREE_EXPONENT = 2.5  # real networks mostly lie between 2 and 3
_FEWEST_STUBS = 4  # a node's least share of edge ends; above 1, so that rounding keeps the law
_REDRAWS = 50  # rounds of replacing repeated edges before the room counts as full
_BYTES_PER_EDGE = 65  # for the matrix alone; a networkx graph takes several times more


def planted_cover_graph(
    n: int,
    k: int,
    alpha: float = 0.1,
    beta: float = 0.02,
    *,
    mixing: float = 0.1,
    average_degree: float = 10,
    seed: Seed = None,
) -> nx.Graph:
    """Return a random graph with k planted communities that overlap and leave outliers.

    Community sizes vary by a factor of up to four, and degrees follow a power law. A node in
    several communities has edges in each, and so more of them. An outlier has about as many
    edges as other nodes, all placed by chance. Node numbers say nothing about communities.

    Parameters
    ----------
    n : int
        The number of nodes, which are 0 to n − 1.
    k : int
        The number of communities, from 1 to n.
    alpha : float, default 0.1
        The overlap, from −beta to k − 1: there are (1 + alpha)·n memberships in all, rounded as
        in `neo_communities`. With ``alpha=-beta`` no node has two. With ``alpha=0``, each
        outlier frees one membership for an overlap. The extra memberships fall on members at
        random, so ``alpha=3`` puts a node in four communities on average, and some in ten. Raise
        `average_degree` with it, to about ten edges for each membership.
    beta : float, default 0.02
        The share of outliers, at least 0 and below 1. There are ⌊beta·n⌋ of them, or fewer if
        the memberships would not fit on the other nodes.
    mixing : float, default 0.1
        The share of the edges between members that are placed without regard to communities,
        from 0 to 1. About one in k of those lands inside a community all the same.
    average_degree : float, default 10
        At least 0. The graph gets fewer edges if it or its communities are too small to hold
        them.
    seed : int, random.Random, NumPy RandomState, Generator or SeedSequence, optional
        The source of randomness.

    Returns
    -------
    networkx.Graph
        Unweighted and without self-loops. ``G.graph["communities"]`` is the planted list of
        sets, largest first. Each is connected, given an inner edge for every membership.
        GraphML cannot hold that list, so take it out before `networkx.write_graphml`:
        ``truth = G.graph.pop("communities")``.

    Examples
    --------
    >>> import nx_neo
    >>> G = nx_neo.planted_cover_graph(200, 4, alpha=0.1, beta=0.05, seed=1)
    >>> communities = G.graph["communities"]
    >>> len(communities), sum(map(len, communities)), G.number_of_edges()
    (4, 220, 1000)
    >>> len(set(G).difference(*communities))
    10
    """
    A, communities = _planted_cover_matrix(
        n, k, alpha, beta, mixing=mixing, average_degree=average_degree, seed=seed
    )
    G = nx.empty_graph(A.shape[0])
    upper = sparse.triu(A)
    G.add_edges_from(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    G.graph["communities"] = [set(members.tolist()) for members in communities]
    return G


def _planted_cover_matrix(
    n: int, k: int, alpha: float, beta: float, *, mixing: float, average_degree: float, seed: Seed
) -> tuple[sparse.csr_array, list[_Integers]]:
    """Return the adjacency matrix of `planted_cover_graph`, and its communities as arrays."""
    n, k = whole_number("n", n, 1), whole_number("k", k, 1)
    alpha, beta = real_number("alpha", alpha), real_number("beta", beta, 0)
    Request.checked(n, k, alpha, beta)
    if real_number("mixing", mixing, 0) > 1:
        raise ValueError(f"mixing is a share of the edges and must be at most 1, not {mixing}")
    n_edges = round(n * min(real_number("average_degree", average_degree, 0), n - 1) / 2)
    check_fits(
        (n + n_edges) * _BYTES_PER_EDGE,
        f"a graph of {n:,} nodes and {n_edges:,} edges",
        "lower n or average_degree",
    )
    rng, budget = generator(seed), Budget.of(n, k, alpha, beta)
    covered = max(budget.covered, math.ceil(budget.total / k))

    communities = _cover(_sizes(k, budget.total, covered, rng), covered, rng)
    edges = _edges(n, covered, communities, n_edges, mixing, rng)
    label = rng.permutation(n).astype(np.int32)
    ends = label[edges // n], label[edges % n]
    half = sparse.csr_array((np.ones(len(edges)), ends), shape=(n, n))
    return half + half.T, [np.sort(label[members]).astype(np.int64) for members in communities]


def _sizes(k: int, total: int, largest: int, rng: np.random.Generator) -> _Integers:
    """Return k falling sizes from 1 to `largest` that add up to `total`."""
    shares = _SIZE_RATIO ** rng.random(k)
    sizes = np.ones(k, np.int64)
    while missing := total - sizes.sum():
        bounds = np.cumsum(shares * (sizes < largest))
        dealt = np.diff(np.rint(bounds / bounds[-1] * missing).astype(np.int64), prepend=0)
        sizes = np.minimum(sizes + dealt, largest)
    return np.sort(sizes)[::-1]


def _cover(sizes: _Integers, covered: int, rng: np.random.Generator) -> list[_Integers]:
    """Give each of the first `covered` nodes a home, and fill the other places with guests."""
    places = np.repeat(np.arange(len(sizes)), sizes)
    homes = np.bincount(rng.choice(places, covered, replace=False), minlength=len(sizes))
    communities = []
    for size, residents, stop in zip(sizes, homes, homes.cumsum(), strict=True):
        guests = (stop + rng.choice(covered - residents, size - residents, replace=False)) % covered
        members = np.concatenate([np.arange(stop - residents, stop), guests])
        communities.append(rng.permutation(members))
    return communities


def _edges(
    n: int,
    covered: int,
    communities: list[_Integers],
    total: int,
    mixing: float,
    rng: np.random.Generator,
) -> _Integers:
    """Return about `total` distinct edges, each coded as ``low * n + high``."""
    # A uniform draw from a list of stubs picks nodes in proportion to their expected degrees.
    activity = np.minimum(1 + rng.pareto(_DEGREE_EXPONENT - 1, n), math.sqrt(n))
    n_stubs = np.rint(_FEWEST_STUBS * activity).astype(np.int64)
    stubs = np.repeat(np.arange(n), n_stubs)
    member_stubs, outlier_stubs = np.split(stubs, [n_stubs[:covered].sum()])
    members = np.concatenate(communities)
    inner_stubs = np.repeat(members, n_stubs[members])
    lengths = np.array([n_stubs[community].sum() for community in communities])
    starts = lengths.cumsum() - lengths

    def inside(count: int) -> _Pairs:
        draws = rng.multinomial(count, lengths / lengths.sum())
        start, length = np.repeat(starts, draws), np.repeat(lengths, draws)
        return inner_stubs[start + rng.integers(length)], inner_stubs[start + rng.integers(length)]

    def by_chance(heads: _Integers, tails: _Integers) -> Callable[[int], _Pairs]:
        return lambda count: (rng.choice(heads, count), rng.choice(tails, count))

    # Outliers also receive edges from each other; this many gives them the average degree.
    of_outliers = round(total * 2 * (n - covered) / (2 * n - covered))
    mixed = round((total - of_outliers) * mixing)
    # A path through each community, and one edge for each outlier, leave nobody isolated.
    paths = (
        np.concatenate([community[:-1] for community in communities]),
        np.concatenate([community[1:] for community in communities]),
    )
    anchors = np.arange(covered, n), rng.choice(member_stubs, n - covered)
    edges = _grown(np.empty(0, np.int64), n, total - of_outliers - mixed, inside, paths)
    edges = _grown(edges, n, mixed, by_chance(member_stubs, member_stubs))
    return _grown(edges, n, of_outliers, by_chance(outlier_stubs, stubs), anchors)


def _grown(
    edges: _Integers, n: int, count: int, draw: Callable[[int], _Pairs], first: _Pairs | None = None
) -> _Integers:
    """Add `count` new edges to the sorted `edges`: those in `first`, then from `draw`."""
    target = len(edges) + count
    for _ in range(_REDRAWS):
        missing = target - len(edges)
        if not missing:
            break
        u, v = (ends[:missing] for ends in first or draw(missing))
        first = None
        new = np.sort((np.minimum(u, v) * n + np.maximum(u, v))[u != v])
        edges = np.sort(np.concatenate([edges, new]), kind="stable")  # merges the two runs
        edges = edges[np.diff(edges, prepend=-1) > 0]
    return edges
