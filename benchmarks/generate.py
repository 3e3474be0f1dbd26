"""Write the generated graphs of quality.py, with their communities, into a data folder.

    pip install ".[bench]"
    python benchmarks/generate.py FOLDER

The graphs are held out: do not tune anything on them. The planted covers are nx_neo's own, and
the others come from NetworKit and abcd-graph.
"""

import argparse
import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import networkit as nk
import networkx as nx
import numpy as np
from abcd_graph import ABCDGraph, ABCDParams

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


def graphs() -> Iterator[tuple[str, Labelled]]:
    """Yield each graph under its name."""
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
    for name, (G, truth) in graphs():
        nx.write_edgelist(G, folder / f"{name}.edges.gz", data=False)
        with gzip.open(folder / f"{name}.cmty.gz", "wt") as file:
            file.writelines(" ".join(map(str, sorted(members))) + "\n" for members in truth)
