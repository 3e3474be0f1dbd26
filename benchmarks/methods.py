"""The methods that are scored and timed. Each runs on one thread, and is told only the graph.

A method takes a graph and a seed, builds its own kind of graph, and returns the call that finds the
communities. Only that call is timed, so what it returns is put into sets lazily.
"""

import contextlib
import importlib
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from common import Graph
from scipy import sparse

import nx_neo

Found: TypeAlias = Iterable[Iterable[int]]
Finder: TypeAlias = Callable[[], Found]


def _neo(graph: Graph, seed: int, kind: str = "matrix") -> Finder:
    return partial(nx_neo.neo_communities, getattr(graph, kind), seed=seed, n_jobs=1)


def _louvain(graph: Graph, seed: int) -> Finder:
    return partial(nx.community.louvain_communities, graph.networkx, seed=seed)


def _leiden(graph: Graph, seed: int) -> Finder:
    import igraph

    random.seed(seed)
    upper = sparse.triu(graph.matrix)
    G = igraph.Graph(graph.n, list(zip(upper.row.tolist(), upper.col.tolist(), strict=True)))
    G.es["weight"] = upper.data.tolist()
    return partial(G.community_leiden, "modularity", weights="weight")


def _infomap(graph: Graph, seed: int) -> Finder:
    from infomap import Infomap

    def modules(result: Any) -> Found:
        yield from nx.utils.groups(result.modules()).values()

    upper, tool = sparse.triu(graph.matrix), Infomap(f"--two-level --silent --seed {seed + 1}")
    tool.add_links(zip(upper.row.tolist(), upper.col.tolist(), upper.data.tolist(), strict=True))
    return lambda: modules(tool.run())


def _networkit(seed: int) -> Any:
    import networkit

    networkit.setNumberOfThreads(1)
    networkit.setSeed(seed, False)
    return networkit


def _partitioner(name: str, graph: Graph, seed: int, **options: Any) -> Finder:
    def parts(partition: Any) -> Found:
        yield from nx.utils.groups(dict(enumerate(partition.getVector()))).values()

    algorithm, G = getattr(_networkit(seed).community, name), graph.networkit
    return lambda: parts(algorithm(G, **options).run().getPartition())


def _lfm(graph: Graph, seed: int) -> Finder:
    def subsets(cover: Any) -> Found:
        communities = defaultdict(set)
        for node in range(graph.n):
            for label in cover.subsetsOf(node):
                communities[label].add(node)
        yield from communities.values()

    nk, G = _networkit(seed), graph.networkit
    local = nk.scd.LFMLocal(G)  # named, because LFM does not keep it alive
    return lambda: subsets(nk.community.LFM(G, local).run().getCover())


def _cdlib(name: str, graph: Graph, seed: int, **options: Any) -> Finder:
    from cdlib import algorithms

    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002, as cdlib draws from the global generators
    G = graph.networkx
    return lambda: getattr(algorithms, name)(G, **options).communities


# cdlib's defaults, but for the arguments that have none, and for turning weights on.
_CDLIB: dict[str, dict[str, Any]] = {
    "angel": {"threshold": 0.25},
    "apal": {},
    "big_clam": {},
    "coach": {},
    "core_expansion": {},
    "dcs": {},
    "demon": {"epsilon": 0.25},
    "dpclus": {"weights": "weight"},
    "ebgc": {},
    "egonet_splitter": {},
    "graph_entropy": {"weights": "weight"},
    "highway": {},
    "ipca": {"weights": "weight"},
    "kclique": {"k": 4},
    "lais2": {},
    "lazyfox": {},
    "lpanni": {},
    "node_perception": {"threshold": 0.25, "overlap_threshold": 0.25},
    "percomvc": {},
    "seed_node_cd": {},
    "slpa": {},
    "umstmo": {},
    "walkscan": {},
    "wCommunity": {},
    "wghac": {},
    "wmw": {},
}

METHODS: dict[str, Callable[[Graph, int], Finder]] = {
    "nx_neo": _neo,
    "nx_neo on nx.Graph": partial(_neo, kind="networkx"),
    "Infomap": _infomap,
    "Leiden": _leiden,
    "ParallelLeiden": partial(_partitioner, "ParallelLeiden"),
    "PLM": partial(_partitioner, "PLM", refine=True),
    "Louvain": _louvain,
    "LFM": _lfm,
    **{name: partial(_cdlib, name, **options) for name, options in _CDLIB.items()},
    "One": lambda graph, _: lambda: [range(graph.n)],
}
OVERLAPPING = "LFM", "lpanni", "egonet_splitter", "coach", "highway"  # those in the tables

_MODULES = {
    "Infomap": "infomap",
    "Leiden": "igraph",
    **dict.fromkeys(["ParallelLeiden", "PLM", "LFM"], "networkit"),
    **dict.fromkeys(_CDLIB, "cdlib.algorithms"),
}


def import_tools(names: Iterable[str]) -> None:
    """Import what the methods need, once, so that no run pays for it."""
    with contextlib.redirect_stdout(sys.stderr):
        for name in names:
            importlib.import_module(_MODULES.get(name, "nx_neo"))
