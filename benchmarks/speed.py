"""Time nx_neo beside other tools and against size, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/speed.py FOLDER [--sections SECTION ...] [--write]

FOLDER/graphs/NAME.edges.gz has each undirected edge once, as `u v` or `u v weight`, with no
self-loops. `neighbours`, `vectors`, `growth` and `shapes` make their own data.
`heavy` runs only on request, on the largest graph chosen.

Unless a table says otherwise, nx_neo gets a SciPy matrix, k=32, alpha=0.2 and beta=0.
Beside another tool, both use one thread. Alone, nx_neo uses all CPUs.
A time is the best of up to three runs, or in `default`, `neighbours` and `heavy` that of one.
An SpMV is one SciPy product of the adjacency matrix with a vector: the floor for a pass over it.
"""

import argparse
import fnmatch
import logging
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import rivals
from common import Graph, best, graph_names, load, print_setup, print_table, timed
from scipy import sparse
from threadpoolctl import threadpool_limits
from workloads import neighbour_graph, rewired

import nx_neo
from nx_neo.generators import _planted_cover_matrix

Rows: TypeAlias = Iterator[list[object]]

K, ALPHA, BETA = 32, 0.2, 0
AUTO = {"k": "auto", "alpha": "auto", "beta": "auto"}
SETTINGS = ("nothing", AUTO), ("k, alpha, beta", {})
SECTIONS = (
    *("default", "small", "neighbours", "warm", "metis", "vectors"),
    *("growth", "threads", "phases", "shapes", "heavy"),
)
OWN_DATA = {"small", "neighbours", "vectors", "growth", "shapes"}  # which ignore --graphs
PUBLISHED = set(SECTIONS) - {"phases"}  # which is for profiling
PHASES = "model", "start", "iterate", "relax", "refine"


def neo(G: Any, **options: Any) -> nx_neo.Cover:
    """Run nx_neo in the standard setting, but for `options`."""
    return nx_neo.neo_cover(G, **{"k": K, "alpha": ALPHA, "beta": BETA, "seed": 0, **options})


def against(seconds: float, reference: float) -> str:
    """Write a time with its ratio to another."""
    return f"{seconds:.2f} ({seconds / reference:.1f}×)"


def default(graphs: Iterable[Graph]) -> Rows:
    """Time the call that is told nothing beside other such tools."""
    for graph in graphs:
        runs = [rivals.measure(tool, graph) for tool in rivals.TOOLS]
        cells = [f"{seconds:.2f}" + ("" if mb is None else f" ({mb:.0f})") for seconds, mb in runs]
        yield [graph.name, graph.edges, *cells]


def small(groups: dict[str, list[Graph]]) -> Rows:
    """Time the same tools in a loop over small graphs, where the fixed cost of a call counts."""
    for label, graphs in groups.items():
        times = [1000 * rivals.measure_loop(tool, graphs) / len(graphs) for tool in rivals.TOOLS]
        edges = sum(graph.edges for graph in graphs) // len(graphs)
        yield [f"`{label}`", len(graphs), edges, *(f"{ms:.1f}" for ms in times)]


def warm(graphs: list[Graph]) -> Rows:
    """Time a start from an earlier result, on the same graph and on one that changed a little."""
    for graph in graphs:
        earlier, cold = best(neo, graph.matrix, **AUTO)
        row: list[object] = [graph.name, f"{cold:.2f}"]
        for A in graph.matrix, rewired(graph.matrix, 0.01):
            cover, seconds = best(neo, A, init=earlier, **AUTO)
            agreement = nx_neo.quality.average_f1(earlier, cover, nodes=range(graph.n))
            row += [f"{seconds:.2f} ({seconds / cold:.2f}×)", agreement]
        yield row


def metis(graphs: list[Graph]) -> Rows:
    """Time the call with k given beside METIS, which ignores the weights."""
    import pymetis

    for graph in graphs:
        A = graph.matrix
        adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
        _, theirs = best(pymetis.part_graph, K, adjacency, recursive=False)
        settings = {"alpha": 0}, {}, {"init": "multilevel"}
        covers, times = zip(*(best(neo, A, n_jobs=1, **s) for s in settings), strict=True)
        change = f"{covers[1].objective / covers[2].objective - 1:+.1%}"
        yield [graph.name, f"{theirs:.2f}", *(against(t, theirs) for t in times), change]


def vectors(size: int) -> Rows:
    """Time one start on Gaussian blobs that touch, first on the problem that KMeans solves."""
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    same = {"init": "k-means++", "n_init": 1}
    settings = [{"alpha": alpha, "beta": BETA, **same} for alpha in (0, ALPHA)] + [{}]
    for n, d, k in (size // 50, 32, 10), (size // 10, 32, 32), (size // 10, 128, 100):
        X, _ = make_blobs(n, d, centers=k, cluster_std=8, random_state=0)
        with threadpool_limits(1):
            fit, theirs = best(KMeans(k, random_state=0, **same).fit, X)
            runs = [best(nx_neo.neo_kmeans, X, k, seed=0, n_jobs=1, **s) for s in settings]
        times = [against(seconds, theirs) for _, seconds in runs]
        yield [f"{n:,} × {d}", k, f"{theirs:.2f}", *times, runs[0][0].objective / fit.inertia_]


def growth(size: int) -> Rows:
    """Vary the nodes, the edges and k in turn, on planted covers."""
    n = size // 10
    settings = [(nodes, 10, nodes // 100) for nodes in (n // 10, n, size)]
    for nodes, degree, k in [*settings, (n, 50, n // 100), (n, 10, K)]:
        A, _ = _planted_cover_matrix(
            nodes, k, ALPHA, BETA, mixing=0.1, average_degree=degree, seed=0
        )
        cover, seconds = best(neo, A, **AUTO)
        floor = 1000 * best(A.dot, np.ones(nodes))[1]
        yield [nodes, A.nnz // 2, k, seconds, len(cover), best(neo, A, k=k)[1], floor]


def threads(graphs: list[Graph]) -> Rows:
    """Compare one thread with two. They take turns, because a shared machine's speed drifts."""
    for graph in graphs:
        row: list[object] = [graph.name]
        for _, options in SETTINGS:
            times = [timed(neo, graph.matrix, n_jobs=count, **options)[1] for count in (1, 2) * 3]
            row.append(f"{min(times[::2]) / min(times[1::2]):.2f}×")
        yield row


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
        cover, seconds = best(neo, A, **AUTO)
        yield [name, A.shape[0], A.nnz // 2, seconds, len(cover), best(neo, A)[1]]


def heavy(graphs: list[Graph], k: int) -> Rows:
    """Run the papers' heaviest setting once. The peak is that of the process, loading included."""
    import resource

    graph, started = graphs[-1], time.process_time()
    cover = neo(graph.matrix, k=k, alpha=40, beta=0.0001)
    seconds = time.process_time() - started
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
    add("--small", nargs="+", default=["facebook-*[0-9]"], metavar="PATTERN", help="for `small`")
    add("--size", type=int, default=1_000_000, help="the most nodes to generate (%(default)s)")
    add("--heavy-k", type=int, default=25_000, help="k for `heavy` (%(default)s)")
    add("--write", action="store_true", help="put the tables in docs/benchmarks.md")
    args = parser.parse_args()
    if args.size < 20_000:
        parser.error(f"--size must be at least 20,000, not {args.size}")
    warnings.simplefilter("ignore", nx_neo.NEOWarning)

    graphs = []
    if not OWN_DATA.issuperset(args.sections):
        loaded = (load(args.folder, name) for name in graph_names(parser, args.folder, args.graphs))
        graphs = [graph for graph in loaded if args.graphs or graph.edges >= args.min_edges]
        graphs.sort(key=lambda graph: graph.edges)
        if not graphs:
            parser.error(f"no graph has {args.min_edges:,} edges: lower --min-edges")
    groups = {}
    for pattern in args.small if "small" in args.sections else ():
        names = fnmatch.filter(graph_names(parser, args.folder, []), pattern)
        if not names:
            parser.error(f"no graph matches {pattern!r}: see --small")
        groups[pattern] = [load(args.folder, name) for name in names]

    def show(section: str, caption: str, header: str, rows: Rows) -> None:
        if section in args.sections:
            marker = section if args.write and section in PUBLISHED else None
            print_table(f"**{section}**: {caption}", header.split(" | "), rows, marker)

    print_setup(args.write)
    show(  # first, so that the peak memory is its own
        "heavy",
        "alpha=40, beta=0.0001.",
        "Graph | k | Memberships | CPU seconds | Peak GB | Mean cut",
        heavy(graphs, args.heavy_k),
    )
    show(
        "default",
        "nothing given; seconds of one run (and peak MB beyond the tool's own graph).",
        f"Graph | Edges | {' | '.join(rivals.TOOLS)}",
        default(graphs),
    )
    show(
        "small",
        "nothing given; mean milliseconds for a graph.",
        f"Graphs | Count | Mean edges | {' | '.join(rivals.TOOLS)}",
        small(groups),
    )
    show(
        "neighbours",
        "as `default`, on graphs of 15 nearest neighbours.",
        f"Graph | Edges | {' | '.join(rivals.TOOLS)}",
        default(map(neighbour_graph, (args.size // 200, args.size // 20))),
    )
    show(
        "warm",
        "nothing given but `init`; seconds, as a multiple of the cold start, and F1 against it.",
        "Graph | Cold | Warm, unchanged | F1 | Warm, 1% rewired | F1",
        warm(graphs),
    )
    show(
        "metis",
        f"seconds, and as a multiple of a {K}-way METIS partition.",
        f"Graph | METIS | alpha=0 | alpha={ALPHA} | The same, no LRSDP | LRSDP's change of cut",
        metis(graphs),
    )
    show(
        "vectors",
        "seconds, and as a multiple of scikit-learn's KMeans.",
        f"Data | k | KMeans | alpha=0 | alpha={ALPHA} | Only k given | Objective ÷ KMeans'",
        vectors(args.size),
    )
    show(
        "growth",
        "seconds on planted covers. The SpMV shows how the hardware itself scales.",
        "Nodes | Edges | True k | Nothing given | k found | k, alpha, beta given | SpMV, ms",
        growth(args.size),
    )
    show(
        "threads",
        "the speed-up from one thread to two.",
        "Graph | Nothing given | k, alpha, beta given",
        threads(graphs),
    )
    show(
        "phases",
        "seconds of one run.",
        f"Graph | Given | {' | '.join(PHASES)} | rest | total",
        phases(graphs),
    )
    show(
        "shapes",
        "seconds.",
        "Shape | Nodes | Edges | Nothing given | k found | k, alpha, beta given",
        shapes(args.size),
    )


if __name__ == "__main__":
    main()
