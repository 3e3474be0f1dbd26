"""Write the generated graphs of quality.py, with their communities, into a data folder.

    pip install ".[bench]"
    python benchmarks/generate.py FOLDER

quality.py runs this by itself. The planted covers are nx_neo's own, the `disjoint-*` and `layers-*`
graphs come from NetworKit's LFR generator, and the `knn-*` and `dense-*` graphs are made from
tables of numbers. nx_neo was tuned on graphs like all of those. The `abcd-*` graphs, from
abcd-graph, are held out: do not tune on them.
"""

import argparse
import gzip
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import networkit as nk
import networkx as nx
import numpy as np
from abcd_graph import ABCDGraph, ABCDParams
from sklearn import datasets, metrics, preprocessing
from sklearn.neighbors import kneighbors_graph

import nx_neo

Labelled: TypeAlias = tuple[nx.Graph, list[set[int]]]
N = 3000


def lfr(n: int, degree: int, sizes: tuple[int, int], mixing: float) -> Labelled:
    """Return an LFR graph without overlap, on `n` nodes drawn from all `N`."""
    generator = nk.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(degree, 4 * degree, -2.5)
    generator.generatePowerlawCommunitySizeSequence(*sizes, -1.5)
    generator.setMu(mixing)
    nodes = random.sample(range(N), n)
    G = nx.Graph((nodes[u], nodes[v]) for u, v in generator.generate().iterEdges())
    labels = dict(zip(nodes, generator.getPartition().getVector(), strict=True))
    return G, list(nx.utils.groups(labels).values())


def synthetic() -> Iterator[tuple[str, Labelled]]:
    """Yield each graph with planted communities under its name."""
    for n, k, alpha, mixing in (700, 9, 0.35, 0.25), (1700, 45, 0.7, 0.15), (3500, 14, 0.15, 0.35):
        G = nx_neo.planted_cover_graph(n, k, alpha, 0.03, mixing=mixing, average_degree=14, seed=n)
        yield f"planted-{n}", (G, G.graph["communities"])
    for mixing in 0.4, 0.6:
        yield f"disjoint-{mixing}", lfr(N, 12, (30, 300), mixing)
    for share in 0.3, 1:  # of the nodes, which get a second community
        G, first = lfr(N, 8, (30, 150), 0.25)
        H, second = lfr(round(share * N), 8, (15, 60), 0.25)
        yield f"layers-{share}", (nx.compose(G, H), first + second)
    for noise in 0.3, 0.6:
        shape = {"min_degree": 5, "max_degree": 60, "min_community_size": 20}
        params = ABCDParams(N, xi=noise, max_community_size=200, num_outliers=N // 10, **shape)
        made = ABCDGraph(params).build()
        truth = [set(c.vertices) for c in made.communities if c.community_id >= 0]
        yield f"abcd-{noise}", (nx.Graph(made.edges), truth)


def classes(labels: np.ndarray) -> list[set[int]]:
    """Return the rows that have each label."""
    return list(nx.utils.groups(dict(enumerate(labels.tolist()))).values())


def nearest_neighbours() -> Iterator[tuple[str, Labelled]]:
    """Yield graphs that link each row of a table to the 15 nearest."""
    tables = {
        "digits": datasets.load_digits(return_X_y=True),
        "moons": datasets.make_moons(1000, noise=0.08, random_state=1),
        "blobs-3": datasets.make_blobs(900, 10, centers=3, random_state=1),
        "blobs-20": datasets.make_blobs(2000, 8, centers=20, cluster_std=2.5, random_state=1),
        "touching": datasets.make_blobs(
            1500, centers=5 * np.mgrid[:2, :2].reshape(2, 4).T, random_state=1
        ),
    }
    for name, read in ("wine", datasets.load_wine), ("cancer", datasets.load_breast_cancer):
        X, labels = read(return_X_y=True)
        tables[name] = preprocessing.scale(X), labels  # as the columns have different units
    for name, (X, labels) in tables.items():
        yield f"knn-{name}", (nx.Graph(kneighbors_graph(X, 15)), classes(labels))


def dense() -> Iterator[tuple[str, Labelled]]:
    """Yield complete graphs, in which only the weights tell the communities."""
    rng, matrices = np.random.default_rng(1), {}
    for k, size, noise, power in (20, 15, 0.5, 6), (30, 15, 1, 1), (12, 30, 1.5, 1):
        labels = np.arange(k).repeat(size)
        series = rng.normal(rng.normal(size=(k, 200))[labels], noise)
        matrices[f"correlations-{k}"] = np.abs(np.corrcoef(series)) ** power, labels
    labels = np.arange(12).repeat(50)
    matrices["blocks"] = rng.random((600, 600)) + 0.3 * np.equal.outer(labels, labels), labels
    X, labels = (part[:600] for part in datasets.load_digits(return_X_y=True))
    squares = metrics.euclidean_distances(X, squared=True)
    matrices["digits"] = np.exp(-4 * squares / np.median(squares)), labels
    for name, (weights, labels) in matrices.items():
        yield f"dense-{name}", (nx.from_numpy_array(np.tril(weights, -1)), classes(labels))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder / "graphs"
    folder.mkdir(parents=True, exist_ok=True)
    nk.setNumberOfThreads(1)
    nk.setSeed(0, False)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002, as abcd-graph draws from the global generators
    for name, (G, truth) in itertools.chain(synthetic(), nearest_neighbours(), dense()):
        columns = ["weight"] if name.startswith("dense") else False
        nx.write_edgelist(G, folder / f"{name}.edges.gz", data=columns)
        with gzip.open(folder / f"{name}.cmty.gz", "wt") as file:
            file.writelines(" ".join(map(str, sorted(members))) + "\n" for members in truth)
