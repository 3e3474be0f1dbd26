"""Time nx_neo beside other tools and against size, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/speed.py [FOLDER] [--sections SECTION ...] [--write]

Without a folder this prints the tables that make their own data. The sections `real`, `metis` and
`threads` read FOLDER/graphs/NAME.edges.gz, which has each undirected edge once, as `u v` or
`u v weight`, with no self-loops. docs/benchmarks.md explains each table.
"""

import argparse
import timeit
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import functions
import numpy as np
from common import Graph, graph_names, load, print_setup, print_table
from methods import METHODS, OVERLAPPING, import_tools
from timing import Cost, apart, best, measure
from workloads import awkward_graphs, neighbour_graph, planted_graph

import nx_neo

Rows: TypeAlias = Iterator[list[object]]

K, ALPHA = 32, 0.2
GIVEN = {"k": K, "alpha": ALPHA, "beta": 0}
GRAPHS = ["ca-HepPh", "ca-AstroPh", "blogcatalog"]
GENERATED, REAL = ("generated", "vectors", "growth", "functions"), ("real", "metis", "threads")
TOOLS = [
    *("nx_neo", "nx_neo on nx.Graph", "Leiden", "ParallelLeiden", "PLM", "Infomap", "Louvain"),
    *OVERLAPPING,
]
TOO_SLOW = "lpanni", "egonet_splitter", "coach"  # they would fill the table `real` with dashes


def neo(A: Any, n_jobs: int = 1, **options: Any) -> nx_neo.Cover:
    """Run nx_neo, by default on one thread."""
    return nx_neo.neo_cover(A, seed=0, n_jobs=n_jobs, **options)


def against(seconds: float, reference: float) -> str:
    """Write a time with its ratio to another."""
    return f"{seconds:.2f} ({seconds / reference:.1f}×)"


def peers(tools: Sequence[str], columns: list[list[Graph]], limit: float) -> Rows:
    """Time each tool, told nothing. A column of several graphs gives their mean."""

    def cost(tool: str, graphs: list[Graph]) -> Cost:
        calls = [METHODS[tool](graph, 0) for graph in graphs]
        return measure(lambda: [call() for call in calls])

    import_tools(tools)
    yield ["*Edges*", *(graphs[0].edges for graphs in columns)]
    for tool in tools:
        row: list[object] = [tool]
        for graphs in columns:
            cell = apart(partial(cost, tool, graphs), limit)
            if isinstance(cell, Cost):
                shown = len(graphs) == 1 and cell.megabytes is not None
                memory = f" ({cell.megabytes:.0f})" if shown else ""
                cell = f"{1000 * cell.seconds / len(graphs):,.1f}{memory}"
            row.append(cell)
        yield row


def metis(graphs: list[Graph]) -> Rows:
    """Time the papers' method beside METIS, which ignores the weights."""
    import pymetis

    for graph in graphs:
        A = graph.matrix
        adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
        _, theirs = best(partial(pymetis.part_graph, K, adjacency, recursive=False))
        settings = {"alpha": 0}, {}, {"init": "multilevel"}
        covers, times = zip(*(best(partial(neo, A, **GIVEN | s)) for s in settings), strict=True)
        change = f"{covers[1].objective / covers[2].objective - 1:+.1%}"
        yield [graph.name, f"{theirs:.2f}", *(against(t, theirs) for t in times), change]


def vectors(size: int) -> Rows:
    """Time one start on Gaussian blobs that touch, first on the problem that KMeans solves."""
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    same = {"init": "k-means++", "n_init": 1}
    settings = [{"alpha": alpha, "beta": 0, **same} for alpha in (0, ALPHA)] + [{}]
    for n, d, k in (size // 50, 32, 10), (size // 10, 32, 32), (size // 20, 128, 100):
        X, _ = make_blobs(n, d, centers=k, cluster_std=8, random_state=0)
        fit, theirs = best(partial(KMeans(k, random_state=0, **same).fit, X))
        runs = [best(partial(nx_neo.neo_kmeans, X, k, seed=0, n_jobs=1, **s)) for s in settings]
        times = [against(seconds, theirs) for _, seconds in runs]
        yield [f"{n:,} × {d}", k, f"{theirs:.2f}", *times, runs[0][0].objective / fit.inertia_]


def growth(size: int) -> Rows:
    """Vary the nodes, the edges and k of planted communities in turn, and then the shape."""

    def row(label: str, graph: Graph, k: int) -> list[object]:
        A = graph.matrix
        cover, seconds = best(partial(neo, A))
        _, given = best(partial(neo, A, **GIVEN | {"k": k}))
        _, product = best(partial(A.dot, np.ones(graph.n)))
        return [label, graph.n, graph.edges, seconds, len(cover), given, 1000 * product]

    n = size // 10
    settings = [(nodes, nodes // 100, 10) for nodes in (n // 10, n, size)]
    for nodes, k, degree in [*settings, (n, n // 100, 50), (n, K, 10)]:
        yield row(f"{k:,} planted", planted_graph(nodes, k, degree), k)
    for graph in awkward_graphs(size // 4):
        yield row(graph.name, graph, K)


def threads(graphs: list[Graph]) -> Rows:
    """Compare two threads with one, by the clock. They take turns, as a machine's speed drifts."""
    for graph in graphs:
        row: list[object] = [graph.name]
        for options in {}, GIVEN:
            calls = [partial(neo, graph.matrix, count, **options) for count in (1, 2) * 3]
            times = [timeit.timeit(call, number=1) for call in calls]
            row.append(f"{min(times[1::2]) / min(times[::2]):.2f}")
        yield row


def main() -> None:
    """Print the chosen sections."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, nargs="?")
    add("--sections", nargs="+", choices=GENERATED + REAL)
    add("--graphs", nargs="+", default=GRAPHS, metavar="NAME", help="of FOLDER (%(default)s)")
    add("--tools", nargs="+", choices=METHODS, default=TOOLS, metavar="NAME", help="to compare")
    add("--size", type=int, default=1_000_000, help="the most nodes to generate (%(default)s)")
    add("--limit", type=float, default=10, help="CPU seconds for a cell (%(default)s)")
    add("--write", action="store_true", help="put the tables in docs/benchmarks.md")
    args = parser.parse_args()
    size, sections = args.size, args.sections or GENERATED + (REAL if args.folder else ())
    if size < 20_000 or args.limit <= 0:
        parser.error("--size must be at least 20,000, and --limit above 0")
    graphs = []
    if needy := [section for section in sections if section in REAL]:
        if not args.folder:
            parser.error(f"the section {needy[0]!r} needs a data folder")
        graphs = [load(args.folder, name) for name in graph_names(parser, args.folder, args.graphs)]
    warnings.simplefilter("ignore", nx_neo.NEOWarning)

    def show(section: str, caption: str, header: Sequence[str], rows: Rows) -> None:
        if section in sections:
            print_table(f"**{section}**: {caption}", header, rows, section if args.write else None)

    print_setup(args.write)
    caption = "nothing given; CPU milliseconds (and peak MB beyond the tool's own graph)."
    if "generated" in sections:
        columns = [
            [planted_graph(200, 4, seed=seed) for seed in range(10)],
            [planted_graph(size // 100, size // 10_000)],
            [neighbour_graph(size // 100)],
        ]
        header = ["Tool", *(column[0].name for column in columns)]
        show("generated", caption, header, peers(args.tools, columns, args.limit))
    quick = [tool for tool in args.tools if tool not in TOO_SLOW]
    show(
        "real",
        caption,
        ["Tool", *args.graphs],
        peers(quick, [[graph] for graph in graphs], args.limit),
    )
    show(
        "metis",
        f"CPU seconds, and as a multiple of a {K}-way METIS partition.",
        [
            "Graph",
            "METIS",
            "alpha=0",
            f"alpha={ALPHA}",
            "The same, no LRSDP",
            "LRSDP's change of cut",
        ],
        metis(graphs),
    )
    show(
        "vectors",
        "CPU seconds, and as a multiple of scikit-learn's KMeans.",
        ["Data", "k", "KMeans", "alpha=0", f"alpha={ALPHA}", "Only k given", "Objective ÷ KMeans'"],
        vectors(size),
    )
    show(
        "growth",
        "CPU seconds. An SpMV is one product of the adjacency matrix with a vector.",
        ["Graph", "Nodes", "Edges", "Nothing given", "k found", "All three given", "SpMV, ms"],
        growth(size),
    )
    show(
        "threads",
        "the time on two threads, as a share of that on one.",
        ["Graph", "Nothing given", "All three given"],
        threads(graphs),
    )
    show(
        "functions",
        f"CPU time on 200 and {size // 50:,} nodes, and as a multiple of the bold row above.",
        functions.HEADER,
        functions.rows(200, size // 50, args.limit),
    )


if __name__ == "__main__":
    main()
