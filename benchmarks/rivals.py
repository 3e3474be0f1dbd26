"""Tools that are told nothing about a graph, each on one thread in a process of its own."""

import ctypes
import multiprocessing
import platform
import re
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import networkx as nx
from common import Graph, Result, timed
from scipy import sparse

import nx_neo

Call = Callable[[], object]  # runs a tool on its own kind of graph, which is already built


def _neo(graph: Graph) -> Call:
    return lambda: nx_neo.neo_communities(graph.matrix, seed=0, n_jobs=1)


def _neo_networkx(graph: Graph) -> Call:
    G = graph.networkx
    return lambda: nx_neo.neo_communities(G, seed=0, n_jobs=1)


def _louvain(graph: Graph) -> Call:
    G = graph.networkx
    return lambda: nx.community.louvain_communities(G, seed=0)


def _leiden(graph: Graph) -> Call:
    import igraph

    upper = sparse.triu(graph.matrix)
    G = igraph.Graph(graph.n, list(zip(upper.row.tolist(), upper.col.tolist(), strict=True)))
    G.es["weight"] = upper.data.tolist()
    return lambda: G.community_leiden("modularity", weights="weight")


def _plm(graph: Graph) -> Call:
    from networkit import setNumberOfThreads
    from networkit.community import PLM

    setNumberOfThreads(1)
    G = graph.networkit
    return lambda: PLM(G, refine=True).run().getPartition()


def _infomap(graph: Graph) -> Call:
    from infomap import Infomap

    upper, tool = sparse.triu(graph.matrix), Infomap("--two-level --silent --seed 1")
    tool.add_links(zip(upper.row.tolist(), upper.col.tolist(), upper.data.tolist(), strict=True))
    return tool.run


TOOLS = {
    "nx_neo": _neo,
    "Infomap": _infomap,
    "igraph Leiden": _leiden,
    "NetworKit PLM": _plm,
    "nx_neo on `nx.Graph`": _neo_networkx,
    "networkx Louvain": _louvain,
}


def measure(tool: str, graph: Graph) -> tuple[float, float | None]:
    """Return the seconds of one call, and with glibc its peak extra MB."""
    return _apart(_measure, tool, graph.matrix)


def measure_loop(tool: str, graphs: list[Graph]) -> float:
    """Return the seconds of a call on each graph in turn, as the best of three rounds."""
    return _apart(_measure_loop, tool, [graph.matrix for graph in graphs])


def _apart(job: Callable[[str, Any], Result], tool: str, data: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(job, tool, data).result()


def _warm_up(tool: str) -> None:
    warnings.simplefilter("ignore", nx_neo.NEOWarning)
    TOOLS[tool](Graph("warm-up", nx.to_scipy_sparse_array(nx.karate_club_graph()), []))()


def _measure_loop(tool: str, matrices: list[sparse.csr_array]) -> float:
    _warm_up(tool)
    graphs = [Graph("", matrix, []) for matrix in matrices]
    return min(sum(timed(TOOLS[tool](graph))[1] for graph in graphs) for _ in range(3))


def _measure(tool: str, matrix: sparse.csr_array) -> tuple[float, float | None]:
    _warm_up(tool)
    call, reset = TOOLS[tool](Graph("", matrix, [])), Path("/proc/self/clear_refs")
    if platform.libc_ver()[0] != "glibc":
        return timed(call)[1], None
    ctypes.CDLL(None).malloc_trim(0)  # or the tool would reuse freed memory unseen
    reset.write_text("5")  # the peak so far is that of building the graph
    before = _peak()
    return timed(call)[1], _peak() - before


def _peak() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1.024e-3
