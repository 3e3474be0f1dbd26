"""Score the communities of nx_neo, networkx and NetworKit, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/quality.py FOLDER

FOLDER/graphs/NAME.edges.gz has each undirected edge once, as `u v` or `u v weight`, with no
self-loops. NAME.cmty.gz, if present, has one true community a line; those of fewer than three
nodes are dropped. Graphs whose names differ only by a trailing -NUMBER are averaged into one
table, and planted covers make another.

F1 is two-sided, NMI is McDaid's, and the mean cut is cut/volume over the communities, which
favours having few. Each tool runs on one thread, and is timed from its own kind of graph.
"""

import argparse
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

import networkx as nx
from common import Graph, graph_names, load, print_setup, print_table, timed

import nx_neo
from nx_neo import quality

Found: TypeAlias = tuple[list[set[int]], float]  # communities and seconds


def neo(graph: Graph, seed: int, *, true_k: bool = False, **options: Any) -> Found:
    """Run nx_neo, which estimates whatever it is not told."""
    if true_k:
        options["k"] = min(len(graph.truth), graph.n)
    return timed(nx_neo.neo_communities, graph.networkx, seed=seed, n_jobs=1, **options)


def louvain(graph: Graph, seed: int) -> Found:
    """Run networkx's Louvain."""
    return timed(nx.community.louvain_communities, graph.networkx, seed=seed)


def networkit(graph: Graph, seed: int, *, overlapping: bool) -> Found:
    """Run NetworKit's LFM, which overlaps, or its PLM with refinement."""
    import networkit as nk

    nk.setNumberOfThreads(1)
    nk.setSeed(seed, False)
    G, communities = graph.networkit, defaultdict(set)
    if overlapping:
        local = nk.scd.LFMLocal(G)  # named, because LFM does not keep it alive
        detector = nk.community.LFM(G, local)
    else:
        detector = nk.community.PLM(G, refine=True)
    _, seconds = timed(detector.run)
    result = detector.getCover() if overlapping else detector.getPartition()
    for node in range(graph.n):
        for label in result.subsetsOf(node) if overlapping else [result[node]]:
            communities[label].add(node)
    return list(communities.values()), seconds


METHODS: dict[str, tuple[str, Callable[[Graph, int], Found]]] = {
    "auto": ("nx_neo, all auto", neo),
    "true-k": ("nx_neo, true k", partial(neo, true_k=True)),
    "true-k-multilevel": (
        'nx_neo, true k, `init="multilevel"`',
        partial(neo, true_k=True, init="multilevel"),
    ),
    "louvain": ("networkx Louvain", louvain),
    "plm": ("NetworKit PLM", partial(networkit, overlapping=False)),
    "lfm": ("NetworKit LFM", partial(networkit, overlapping=True)),
    "one": ("One community", lambda graph, _: timed(lambda: [set(range(graph.n))])),
}
HEADER = "Method", "F1 ↑", "NMI ↑", "Mean cut ↓", "Conductance AUC ↓", "Communities", "Seconds"


def planted() -> Iterator[Graph]:
    """Yield planted covers with little and much overlap, and with little and much noise."""
    for seed, (alpha, mixing) in enumerate(product((0.1, 0.5), (0.1, 0.3))):
        G = nx_neo.planted_cover_graph(
            2000, 20, alpha, 0.02, mixing=mixing, average_degree=15, seed=seed
        )
        matrix = nx.to_scipy_sparse_array(G, dtype=float)
        yield Graph(f"planted-{seed}", matrix, G.graph["communities"])


def scores(graph: Graph, found: list[set[int]], seconds: float) -> list[float | None]:
    """Return the numbers of one run, in the order of `HEADER`."""
    truth = graph.truth
    return [
        quality.average_f1(truth, found) if truth else None,
        quality.overlapping_nmi(truth, found, nodes=range(graph.n)) if truth else None,
        quality.normalized_cut(graph.matrix, found) / len(found),
        quality.conductance_auc(graph.matrix, found),
        len(found),
        seconds,
    ]


def rows(graphs: list[Graph], methods: list[str], seeds: int) -> Iterator[list[object]]:
    """Yield each method's means over graphs and seeds."""
    for method in methods:
        if method.startswith("true-k") and not all(graph.truth for graph in graphs):
            continue
        label, run = METHODS[method]
        runs = [scores(graph, *run(graph, seed)) for graph in graphs for seed in range(seeds)]
        *means, count, seconds = (None if None in c else fmean(c) for c in zip(*runs, strict=True))
        yield [label, *means, f"{count:,.1f}", seconds]


def main() -> None:
    """Print a table for each group of graphs."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--graphs", nargs="+", default=[], metavar="NAME", help="just these, whatever their size")
    add("--max-edges", type=int, default=100_000, help="skip larger graphs (%(default)s)")
    add("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    add("--seeds", type=int, default=3, help="runs on each graph (%(default)s)")
    add("--no-planted", action="store_true", help="skip the planted covers")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error(f"--seeds must be at least 1, not {args.seeds}")
    warnings.simplefilter("ignore", nx_neo.NEOWarning)

    groups, skipped = defaultdict(list), []
    for name in graph_names(parser, args.folder, args.graphs):
        graph = load(args.folder, name)
        if args.graphs or graph.edges <= args.max_edges:
            groups[re.sub(r"-\d+$", "", name)].append(graph)
        else:
            skipped.append(name)
    if not args.no_planted:
        groups["Planted covers"] = list(planted())

    print_setup()
    for name, graphs in groups.items():
        size = f"{graphs[0].n:,} nodes" if len(graphs) == 1 else f"{len(graphs)} graphs"
        caption = f"**{name}** ({size}), mean of {args.seeds} seeds:"
        print_table(caption, HEADER, rows(graphs, args.methods, args.seeds))
    if skipped:
        print(f"\nSkipped, with over {args.max_edges:,} edges: {', '.join(skipped)}.")


if __name__ == "__main__":
    main()
