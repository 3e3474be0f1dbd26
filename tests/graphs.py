"""Graphs whose communities are known."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from nx_neo import neo_cover, planted_cover_graph
from nx_neo.quality import average_f1


def blocks(*sizes):
    return [set(range(a, b)) for a, b in pairwise(np.cumsum([0, *sizes]).tolist())]


def cliques(*members, chained=False):
    G = nx.Graph(edge for nodes in members for edge in combinations(sorted(nodes), 2))
    if chained:
        G.add_edges_from((max(a), min(b)) for a, b in pairwise(members))
    return G, [set(nodes) for nodes in members]


def windmill(blades, size):
    return cliques(*[{-1, *blade} for blade in blocks(*[size - 1] * blades)])


def planted(*args, **options):
    G = planted_cover_graph(*args, seed=1, **options)
    return G, G.graph["communities"]


def from_chances(chances, truth, seed=0):
    drawn = np.random.default_rng(seed).random(chances.shape) < chances
    return nx.from_numpy_array(np.triu(drawn, 1), edge_attr=None), truth


def heavy_tailed(n, k, mixing, degree):
    """A few large communities, with Pareto degrees."""
    rng = np.random.default_rng(0)
    share = np.minimum(rng.pareto(1.5, n) + 1, n**0.6 / 2)
    ends = rng.choice(n, (2, n * degree // 2), p=share / share.sum())
    inside = rng.random(ends.shape[1]) > mixing
    for block in np.arange(n).reshape(k, -1):
        moved = inside & np.isin(ends[0], block)
        ends[1, moved] = rng.choice(block, moved.sum(), p=share[block] / share[block].sum())
    G = nx.Graph((u, v) for u, v in ends.T.tolist() if u != v)
    return G, [c.intersection(G) for c in blocks(*[n // k] * k)]


def same_block(n, size):
    return np.arange(n)[:, None] // size == np.arange(n) // size


def nested(inner=0.5, outer=0.1, seed=0):
    """Sixteen groups of 32, in four groups of four."""
    chances = np.select([same_block(512, 32), same_block(512, 128)], [inner, outer], 0.005)
    return from_chances(chances, blocks(*[32] * 16), seed)


def bipartite():
    sides = np.arange(400)[:, None] % 2 != np.arange(400) % 2
    return from_chances(sides * np.where(same_block(400, 40), 0.4, 0.01), blocks(*[40] * 10))


def similarities(n, k):
    """A complete graph of the correlations of noisy signals."""
    rng = np.random.default_rng(0)
    signals = np.repeat(0.6 * rng.normal(size=(k, 200)), n // k, axis=0) + rng.normal(size=(n, 200))
    return np.abs(np.corrcoef(signals)) * (1 - np.eye(n)), blocks(*[n // k] * k)


def covers(G, *given, seeds=3, **options):
    return [neo_cover(G, *given, seed=seed, **options) for seed in range(seeds)]


def f1(case, *given, **options):
    return np.mean([average_f1(case[1], cover) for cover in covers(case[0], *given, **options)])


def exact(case, *given, **options):
    truth = set(map(frozenset, case[1]))
    return all(set(map(frozenset, cover)) == truth for cover in covers(case[0], *given, **options))


def rate(case, *given, seeds=5, **options):
    """The share of seeds that find exactly the truth."""
    truth = set(map(frozenset, case[1]))
    found = covers(case[0], *given, seeds=seeds, **options)
    return np.mean([set(map(frozenset, cover)) == truth for cover in found])


def block_model(sizes, chances, seed=0):
    label = np.repeat(np.arange(len(sizes)), sizes)
    return from_chances(np.asarray(chances)[label][:, label], blocks(*sizes), seed)


def partition(k, size, inside, between, seed=0):
    return block_model([size] * k, between + (inside - between) * np.eye(k), seed)


def noise(n, degree, seed=0):
    return partition(1, n, degree / n, 0, seed)[0]


def copies(part, count, chained=False):
    G, size = nx.disjoint_union_all([part] * count), len(part)
    if chained:
        G.add_edges_from((i * size, (i + 1) * size) for i in range(count - 1))
    return G, blocks(*[size] * count)


def neighbours(centres, size, count=15, seed=0, spread=1):
    """Normal blobs of points, each linked to its nearest."""
    X = np.repeat(np.asarray(centres, float), size, axis=0)
    X += np.reshape(spread, (-1, 1)) * np.random.default_rng(seed).normal(size=X.shape)
    nearest = KDTree(X).query(X, count + 1)[1][:, 1:]
    G = nx.Graph((i, j) for i, row in enumerate(nearest.tolist()) for j in row)
    return G, blocks(*[size] * len(centres))


def coauthors(fields, size, seed=0):
    """Papers are cliques. Most authors of one are of the same field, and a few write many."""
    rng, G = np.random.default_rng(seed), nx.Graph()
    for field in rng.integers(fields, size=fields * size // 2):
        count = 2 + rng.poisson(3)
        fields_of = np.where(rng.random(count) < 0.9, field, rng.integers(fields, size=count))
        authors = size * fields_of + (size * rng.random(count) ** 2).astype(int)
        G.update(nx.complete_graph(set(authors.tolist())))
    return G


def correlations(modules, size, noise=1, seed=0):
    rng = np.random.default_rng(seed)
    X = np.repeat(rng.normal(size=(200, modules)), size, axis=1)
    return np.corrcoef((X + noise * rng.normal(size=X.shape)).T), blocks(*[size] * modules)
