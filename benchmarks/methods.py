"""The methods whose communities are scored. Each runs on one thread, and is told only the graph."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from common import Graph

import nx_neo

Found: TypeAlias = Iterable[Iterable[int]]


def _neo(graph: Graph, seed: int) -> Found:
    return nx_neo.neo_communities(graph.matrix, seed=seed, n_jobs=1)


def _louvain(graph: Graph, seed: int) -> Found:
    return nx.community.louvain_communities(graph.networkx, seed=seed)


def _leiden(graph: Graph, seed: int) -> Found:
    import igraph

    random.seed(seed)
    G = igraph.Graph.from_networkx(graph.networkx)
    return G.community_leiden("modularity", weights="weight")


def _infomap(graph: Graph, seed: int) -> Found:
    from infomap import Infomap

    tool, modules = Infomap(f"--two-level --silent --seed {seed + 1}"), defaultdict(set)
    tool.add_links(graph.networkx.edges(data="weight"))
    for node, module in tool.run().modules().items():
        modules[module].add(node)
    return modules.values()


def _lfm(graph: Graph, seed: int) -> Found:
    import networkit as nk

    nk.setNumberOfThreads(1)
    nk.setSeed(seed, False)
    local = nk.scd.LFMLocal(graph.networkit)  # named, because LFM does not keep it alive
    cover, communities = nk.community.LFM(graph.networkit, local).run().getCover(), defaultdict(set)
    for node in range(graph.n):
        for label in cover.subsetsOf(node):
            communities[label].add(node)
    return communities.values()


def _cdlib(name: str, graph: Graph, seed: int, **options: Any) -> Found:
    from cdlib import algorithms

    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002, as cdlib draws from the global generators
    return getattr(algorithms, name)(graph.networkx, **options).communities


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

METHODS: dict[str, Callable[[Graph, int], Found]] = {
    "nx_neo": _neo,
    "Infomap": _infomap,
    "Leiden": _leiden,
    "Louvain": _louvain,
    "LFM": _lfm,
    **{name: partial(_cdlib, name, **options) for name, options in _CDLIB.items()},
    "One": lambda graph, _: [range(graph.n)],
}
