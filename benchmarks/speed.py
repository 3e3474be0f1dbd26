"""Time nx_neo beside other tools and against size, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/speed.py FOLDER [--sections SECTION ...] [--write]

FOLDER/graphs/NAME.edges.gz has each undirected edge once, as `u v` or `u v weight`, with no
self-loops. `vectors`, `growth` and `shapes` make their own data.
`heavy` runs only on request, on the largest graph chosen.

Unless a table says otherwise, nx_neo gets a SciPy matrix, k=32, alpha=0.2 and beta=0.
Beside another tool, both use one thread. Alone, nx_neo uses all CPUs.
A time is the best of up to three runs. An SpMV is one SciPy product of the adjacency matrix with
a vector: the floor for a pass over it.
"""

import argparse
import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import rivals
from common import Graph, graph_names, load, print_setup, print_table, timed
from scipy import sparse
from threadpoolctl import threadpool_limits

import nx_neo
from nx_neo.generators import _planted_cover_matrix

Rows: TypeAlias = Iterator[list[object]]

K, ALPHA, BETA = 32, 0.2, 0
AUTO = {"k": "auto", "alpha": "auto", "beta": "auto"}
SETTINGS = (f"k={K}", {}), ("all auto", AUTO)
SECTIONS = "default", "metis", "vectors", "growth", "threads", "phases", "shapes", "heavy"
PUBLISHED = set(SECTIONS) - {"phases"}  # which is for profiling
PHASES = "model", "start", "iterate", "relax", "refine"
PATIENCE = 1.5  # seconds after which a measurement is not repeated


def best(call: Callable[..., object], /, *args: Any, **kwargs: Any) -> float:
    """Return the seconds of the quickest of up to three calls."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < PATIENCE:
        times.append(timed(call, *args, **kwargs)[1])
    return min(times)


def neo(G: Any, **options: Any) -> nx_neo.Cover:
    """Run nx_neo in the standard setting, but for `options`."""
    return nx_neo.neo_cover(G, **{"k": K, "alpha": ALPHA, "beta": BETA, "seed": 0, **options})


def spmv(A: sparse.csr_array) -> float:
    """Return the seconds of one SpMV."""
    return best(A.dot, np.ones(A.shape[0]))


def against(seconds: float, reference: float) -> str:
    """Write a time with its ratio to another."""
    return f"{seconds:.3f} ({seconds / reference:.1f}×)"


def default(graphs: list[Graph], networkx_edges: int) -> Rows:
    """Time the call that is told nothing beside other such tools."""
    for graph in graphs:
        row: list[object] = [graph.name, graph.edges]
        for tool in rivals.TOOLS:
            if "networkx" in tool and graph.edges > networkx_edges:
                row.append(None)
            else:
                _, seconds, peak = rivals.measure(tool, graph)
                row.append(f"{seconds:.2f}" + ("" if peak is None else f" ({peak:.0f})"))
        yield row


def metis(graphs: list[Graph]) -> Rows:
    """Time the call with k given beside METIS, which ignores the weights."""
    import pymetis

    for graph in graphs:
        A = graph.matrix
        adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
        theirs = best(pymetis.part_graph, K, adjacency, recursive=False)
        times = [best(neo, A, init="multilevel", n_jobs=1), best(neo, A, n_jobs=1)]
        yield [graph.name, theirs, *(against(seconds, theirs) for seconds in times)]


def vectors(size: int) -> Rows:
    """Time one start on Gaussian blobs that touch, first on the problem that KMeans solves."""
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    same = {"init": "k-means++", "n_init": 1}
    settings = [{"alpha": alpha, "beta": BETA, **same} for alpha in (0, ALPHA)] + [{}]
    for n, d, k in (size // 50, 32, 10), (size // 10, 32, 32), (size // 10, 128, 100):
        X, _ = make_blobs(n, d, centers=k, cluster_std=8, random_state=0)
        with threadpool_limits(1):
            kmeans = best(KMeans(k, random_state=0, **same).fit, X)
            times = [best(nx_neo.neo_kmeans, X, k, seed=0, n_jobs=1, **s) for s in settings]
        yield [f"{n:,} × {d}", k, kmeans, *(against(seconds, kmeans) for seconds in times)]


def growth(size: int) -> Rows:
    """Vary the nodes, the edges and k in turn, on planted covers with that k."""
    n = size // 10
    settings = [("nodes", nodes, 10, K) for nodes in (n // 10, n, size)]
    settings += [("edges", n, degree, K) for degree in (30, 100)]
    settings += [("k", n, 10, k) for k in (n // 100, n // 20)]
    for varied, nodes, degree, k in settings:
        A, _ = _planted_cover_matrix(
            nodes, k, ALPHA, BETA, mixing=0.1, average_degree=degree, seed=0
        )
        seconds, floor = best(neo, A, k=k), spmv(A)
        yield [varied, nodes, A.nnz // 2, k, seconds, 1000 * floor, round(seconds / floor)]


def threads(graphs: list[Graph]) -> Rows:
    """Compare one thread with two."""
    for graph in graphs:
        for setting, options in SETTINGS:
            one, two = (best(neo, graph.matrix, n_jobs=count, **options) for count in (1, 2))
            yield [graph.name, setting, one, two, f"{one / two:.2f}×"]


def phases(graphs: list[Graph]) -> Rows:
    """Split one call by the phases that it logs. The rest is checking input and building output."""
    logger, log = logging.getLogger("nx_neo"), BufferingHandler(capacity=1000)
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(log)
    for graph in graphs:
        for setting, options in SETTINGS:
            log.flush()
            _, total = timed(neo, graph.matrix, **options)
            times = dict.fromkeys(PHASES, 0.0)
            for record in log.buffer:
                phase, seconds = record.getMessage().removesuffix(" s").split(": ")
                times[phase if phase in times else "model"] += float(seconds)
            yield [graph.name, setting, *times.values(), total - sum(times.values()), total]
    logger.removeHandler(log)
    logger.setLevel(level)


def shapes(size: int) -> Rows:
    """Time the shapes on which coarsening tends to stall."""

    def path(n: int) -> sparse.csr_array:
        return sparse.eye_array(n, k=1, format="csr")

    leaves, side = np.arange(1, size + 1), round(size**0.5)
    halves = {
        "Star": sparse.coo_array((np.ones(size), (0 * leaves, leaves)), shape=(size + 1,) * 2),
        "Path": path(size),
        "Grid": sparse.kronsum(path(side), path(side)),
        f"{size // 10:,} cliques of 4": sparse.kron(
            sparse.eye_array(size // 10), sparse.coo_array(np.tri(4, k=-1)), format="csr"
        ),
    }
    for name, half in halves.items():
        A = sparse.csr_array(half + half.T)
        cover, seconds = timed(neo, A, **AUTO)
        yield [name, A.shape[0], A.nnz // 2, best(neo, A), seconds, cover.membership.shape[1]]


def heavy(graph: Graph, k: int) -> Rows:
    """Run the papers' heaviest setting once. The peak is that of the process, loading included."""
    import resource

    cover, seconds = timed(neo, graph.matrix, k=k, alpha=40, beta=0.0001)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    yield [graph.name, k, cover.membership.nnz, seconds, gigabytes, cover.objective / k]


def main() -> None:
    """Print the chosen sections."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--sections", nargs="+", choices=SECTIONS, default=SECTIONS[:-1])
    add("--graphs", nargs="+", default=[], metavar="NAME", help="just these, whatever their size")
    add("--min-edges", type=int, default=100_000, help="skip smaller graphs (%(default)s)")
    add("--networkx-edges", type=int, default=500_000, help="the most for networkx (%(default)s)")
    add("--size", type=int, default=1_000_000, help="the most nodes to generate (%(default)s)")
    add("--heavy-k", type=int, default=25_000, help="k for `heavy` (%(default)s)")
    add("--write", action="store_true", help="put the tables in docs/benchmarks.md")
    args = parser.parse_args()
    if args.size < 100 * K:
        parser.error(f"--size must be at least {100 * K}, not {args.size}")
    warnings.simplefilter("ignore", nx_neo.NEOWarning)

    loaded = (load(args.folder, name) for name in graph_names(parser, args.folder, args.graphs))
    graphs = [graph for graph in loaded if args.graphs or graph.edges >= args.min_edges]
    graphs.sort(key=lambda graph: graph.edges)
    if not graphs:
        parser.error(f"no graph has {args.min_edges:,} edges: lower --min-edges")

    def show(section: str, caption: str, header: str, rows: Rows) -> None:
        if section in args.sections:
            marker = section if args.write and section in PUBLISHED else None
            print_table(f"**{section}**: {caption}", header.split(" | "), rows, marker)

    print_setup()
    show(  # first, so that the peak memory is its own
        "heavy",
        "alpha=40, beta=0.0001.",
        "Graph | k | Memberships | Seconds | Peak GB | Mean cut",
        heavy(graphs[-1], args.heavy_k),
    )
    show(
        "default",
        "nothing given; seconds of one run (and peak MB beyond the tool's own graph).",
        f"Graph | Edges | {' | '.join(rivals.TOOLS)}",
        default(graphs, args.networkx_edges),
    )
    show(
        "metis",
        f"seconds, and as a multiple of a {K}-way METIS partition.",
        'Graph | METIS | nx_neo, `init="multilevel"` | nx_neo',
        metis(graphs),
    )
    show(
        "vectors",
        "seconds, and as a multiple of scikit-learn's KMeans.",
        f"Data | k | KMeans | nx_neo, alpha=0 | nx_neo, alpha={ALPHA} | nx_neo, only k given",
        vectors(args.size),
    )
    show(
        "growth",
        "planted covers. The SpMV shows how the hardware itself scales.",
        "Varied | Nodes | Edges | k | Seconds | SpMV, ms | Call in SpMVs",
        growth(args.size),
    )
    show(
        "threads",
        "seconds.",
        "Graph | Setting | 1 thread | 2 threads | Speed-up",
        threads(graphs),
    )
    show(
        "phases",
        "seconds of one run.",
        f"Graph | Setting | {' | '.join(PHASES)} | rest | total",
        phases(graphs),
    )
    show(
        "shapes",
        "seconds.",
        f"Shape | Nodes | Edges | k={K} | All auto | k found",
        shapes(args.size),
    )


if __name__ == "__main__":
    main()
