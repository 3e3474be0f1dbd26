"""Score the default call and its peers against known communities, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/quality.py [FOLDER] [--methods NAME ...] [--write]

Without a folder this scores the graphs of generate.py. FOLDER/graphs/NAME.edges.gz has each
undirected edge once, as `u v` or `u v weight`, with no self-loops. NAME.cmty.gz has one true
community a line. A row is the mean over the graphs whose names match one pattern. A dash means that
the method ran out of time on one of them, and "error" that it failed.

--write changes only the cells of docs/quality.csv that were measured. So it keeps the scores of the
slow peers, which run only if --methods names them. docs/benchmarks.md explains the measures.
"""

import argparse
import fnmatch
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import common
import numpy as np
import scoreboard
from common import Graph, graph_names, load, print_setup, print_table
from methods import METHODS, Found, import_tools
from scipy import sparse
from scoreboard import COLUMNS, GENERATED, MEASURES, ROWS, Score, Table, best_in_bold, written
from timing import apart

from nx_neo import quality

NEAR_COPY = 0.9  # the Jaccard similarity above which two communities are the same one


def distinct(found: Found, n: int) -> list[set[int]]:
    """Drop the communities of under three nodes, and the near copies of a larger one."""
    kept = sorted((sorted(c) for c in map(set, found) if len(c) >= 3), key=lambda c: (-len(c), c))
    if not kept:
        return []
    sizes = np.array([len(c) for c in kept])
    parts = np.ones(sizes.sum()), np.concatenate(kept), np.append(0, sizes.cumsum())
    M = sparse.csr_array(parts, shape=(len(kept), n))
    shared = sparse.tril(M @ M.T, k=-1)
    jaccard = shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data)
    copies = set(shared.row[jaccard > NEAR_COPY].tolist())
    return [set(c) for i, c in enumerate(kept) if i not in copies]


def find(method: str, graph: Graph, seed: int) -> list[list[int]]:
    """Return a method's communities."""
    return [list(map(int, community)) for community in METHODS[method](graph, seed)()]


def scores(method: str, graphs: list[Graph], seeds: int, limit: int) -> dict[str, Score]:
    """Return by each measure a method's mean over the graphs, or why there is none."""
    values: dict[str, list[float]] = {name: [] for name in MEASURES[: 4 if seeds > 1 else 2]}
    for graph in graphs:
        truth, nodes, runs = distinct(graph.truth, graph.n), range(graph.n), []
        for seed in range(seeds):
            found = apart(partial(find, method, graph, seed), limit)
            if isinstance(found, str):
                return dict.fromkeys(values, found)
            runs.append(distinct(found, graph.n))
        f1 = [quality.average_f1(truth, run, nodes=nodes) for run in runs]
        values["f1"] += f1
        values["nmi"] += [quality.overlapping_nmi(truth, run, nodes=nodes) for run in runs]
        if seeds > 1:
            pairs = itertools.combinations(runs, 2)
            values["agreement"] += [quality.average_f1(*pair, nodes=nodes) for pair in pairs]
            values["spread"].append(max(f1) - min(f1))
    return {name: fmean(values[name]) for name in values}


def compare(groups: dict[str, list[Graph]], args: argparse.Namespace) -> dict[str, Table]:
    """Print and return a table for each measure. That of F1 is printed as it grows."""
    tables: dict[str, Table] = {}

    def rows() -> Iterator[list[str]]:
        for label, graphs in groups.items():
            for method in args.methods:
                for name, score in scores(method, graphs, args.seeds, args.limit).items():
                    tables.setdefault(name, {}).setdefault(label, {})[method] = score
            yield [label, *best_in_bold(list(tables["f1"][label].values()))]

    header = ["Graphs", *args.methods]
    print_table("**f1**", header, rows())
    for name, table in list(tables.items())[1:]:
        lines = ([label, *map(written, row.values())] for label, row in table.items())
        print_table(f"**{name}**", header, lines)
    return tables


def read_groups(
    parser: argparse.ArgumentParser, folder: Path | None, patterns: list[str]
) -> dict[str, list[Graph]]:
    """Load the graphs that match each pattern. Generate graphs if the folder lacks a match."""
    homes = dict.fromkeys(graph_names(parser, folder, []), folder) if folder else {}
    with tempfile.TemporaryDirectory() as scratch:
        if not all(fnmatch.filter(homes, pattern) for pattern in patterns):
            script, made = Path(__file__).with_name("generate.py"), Path(scratch)
            subprocess.run([sys.executable, script, made], check=True)
            homes = dict.fromkeys(graph_names(parser, made, []), made) | homes
        groups = {
            p: [load(homes[name], name) for name in fnmatch.filter(homes, p)] for p in patterns
        }
    for pattern, graphs in groups.items():
        if not (graphs and all(graph.truth for graph in graphs)):
            parser.error(f"{pattern!r} must match graphs with true communities; see --graphs")
    return groups


def main() -> None:
    """Print a row for each group of graphs, and a column for each method."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", nargs="?", type=Path)
    add("--graphs", nargs="+", metavar="PATTERN", help="a row for each, such as 'lfr-*'")
    add("--methods", nargs="+", choices=METHODS, default=["nx_neo", "Leiden"])
    add("--seeds", type=int, default=3, help="runs on each graph (%(default)s)")
    add("--limit", type=int, default=60, help="CPU seconds for a run (%(default)s)")
    add("--write", action="store_true", help="enter the scores in docs/ and README.md")
    args = parser.parse_args()
    if min(args.seeds, args.limit) < 1:
        parser.error("--seeds and --limit must be at least 1")

    labels = {pattern: label for label, pattern in ROWS.items()}
    if args.write:
        if odd := [
            name
            for name in (*(args.graphs or ()), *args.methods)
            if name not in (*labels, *COLUMNS)
        ]:
            parser.error(f"--write: {odd[0]!r} is no row or column of scoreboard.py")
        common.published("families", common.README)  # fail before the measuring
        common.published("losses")
        common.published("seeds")
        scoreboard.read("f1")

    import_tools(args.methods)
    patterns = args.graphs or list(labels if args.folder else GENERATED)
    groups = {
        scoreboard.counted(labels.get(pattern, pattern), len(graphs)): graphs
        for pattern, graphs in read_groups(parser, args.folder, patterns).items()
    }
    print_setup()
    tables = compare(groups, args)
    if args.write:
        scoreboard.publish(tables)


if __name__ == "__main__":
    main()
