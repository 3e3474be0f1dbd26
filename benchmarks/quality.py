"""Score the default call and its peers against known communities, and print Markdown tables.

    pip install ".[bench]"
    python benchmarks/quality.py FOLDER [FOLDER ...] [--cache DIR] [--write]

FOLDER/graphs/NAME.edges.gz has each undirected edge once, as `u v` or `u v weight`, with no
self-loops. NAME.cmty.gz has one true community a line. A row is the mean over the graphs whose
names match one pattern. A dash means that the method ran out of time on one of them, and
"error" that it failed. Every run has a process of its own, so this needs `fork`.

--write changes only the cells of docs/quality.csv that were measured. So `--methods nx_neo --write`
renews nx_neo's column, the list of losses and the README's summary, and keeps the peers' scores.
"""

import argparse
import contextlib
import fnmatch
import hashlib
import importlib
import json
import multiprocessing
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import common
import numpy as np
import scoreboard
from common import Graph, graph_names, load, print_setup, print_table
from methods import METHODS, Found
from scipy import sparse
from scoreboard import COLUMNS, FAILED, LATE, ROWS, Score, Table, best_in_bold

from nx_neo import quality

MEASURES = {"f1": quality.average_f1, "nmi": quality.overlapping_nmi}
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


def run(method: str, graph: Graph, seed: int, limit: int, cache: Path) -> Found | str:
    """Return a method's communities, from the cache if they are there, or why there are none."""
    A = graph.matrix
    digest = hashlib.sha256(b"".join(map(bytes, (A.indptr, A.indices, A.data)))).hexdigest()[:12]
    path = cache / f"{graph.name}-{digest}-{method}-{seed}.json"
    late = path.with_suffix(f".over-{limit}-s")
    if not (path.exists() or late.exists()):
        child = multiprocessing.get_context("fork").Process(
            target=_save, args=(method, graph, seed, limit, path)
        )
        child.start()
        child.join()
        if child.exitcode == -signal.SIGPROF:
            late.touch()
        elif child.exitcode:
            return FAILED
    return json.loads(path.read_text()) if path.exists() else LATE


def _save(method: str, graph: Graph, seed: int, limit: int, path: Path) -> None:
    warnings.simplefilter("ignore")
    signal.setitimer(signal.ITIMER_PROF, limit)  # CPU time, so a busy machine costs no result
    with contextlib.redirect_stdout(sys.stderr):
        found = [list(map(int, c)) for c in METHODS[method](graph, seed)]
    signal.setitimer(signal.ITIMER_PROF, 0)
    path.write_text(json.dumps(found))


def scores(
    method: str, graphs: list[Graph], args: argparse.Namespace, cache: Path
) -> dict[str, Score]:
    """Return by each measure a method's mean over graphs and seeds, or why there is none."""
    values: dict[str, list[float]] = {name: [] for name in MEASURES}
    for graph in graphs:
        truth = distinct(graph.truth, graph.n)
        for seed in range(args.seeds):
            found = run(method, graph, seed, args.limit, cache)
            if isinstance(found, str):
                return dict.fromkeys(MEASURES, found)
            found = distinct(found, graph.n)
            for name, measure in MEASURES.items():
                values[name].append(measure(truth, found, nodes=range(graph.n)))
    return {name: fmean(values[name]) for name in MEASURES}


def compare(groups: dict[str, list[Graph]], args: argparse.Namespace) -> dict[str, Table]:
    """Print and return a table for each measure. The first is printed as it grows."""
    tables: dict[str, Table] = {name: {} for name in MEASURES}

    def rows(shown: str, scratch: Path) -> Iterator[list[str]]:
        for label, graphs in groups.items():
            if label not in tables[shown]:
                for method in args.methods:
                    cache = args.cache if args.cache and method != "nx_neo" else scratch
                    for name, score in scores(method, graphs, args, cache).items():
                        tables[name].setdefault(label, {})[method] = score
            yield [label, *best_in_bold([tables[shown][label][m] for m in args.methods])]

    with tempfile.TemporaryDirectory() as scratch:
        for name in MEASURES:
            print_table(f"{name.upper()}:", ["Graphs", *args.methods], rows(name, Path(scratch)))
    return tables


def main() -> None:
    """Print a row for each group of graphs, and a column for each method."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="folder")
    add("--graphs", nargs="+", metavar="PATTERN", help="a row for each, such as 'lfr-*'")
    add("--methods", nargs="+", choices=METHODS, default=COLUMNS)
    add("--seeds", type=int, default=1, help="runs on each graph (%(default)s)")
    add("--limit", type=int, default=60, help="CPU seconds for a run (%(default)s)")
    add("--cache", type=Path, help="keep the peers' communities here; nx_neo always runs anew")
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
        scoreboard.read("f1")

    homes = {name: folder for folder in args.folders for name in graph_names(parser, folder, [])}
    groups = {}
    for pattern in args.graphs or labels:
        graphs = [load(homes[name], name) for name in fnmatch.filter(homes, pattern)]
        if not (graphs and all(graph.truth for graph in graphs)):
            parser.error(f"{pattern!r} must match graphs with true communities; see --graphs")
        groups[scoreboard.counted(labels.get(pattern, pattern), len(graphs))] = graphs
    if any(method.islower() and method != "nx_neo" for method in args.methods):
        with contextlib.redirect_stdout(sys.stderr):
            importlib.import_module("cdlib.algorithms")  # once, and outside the time limit

    if args.cache:
        args.cache.mkdir(parents=True, exist_ok=True)

    print_setup()
    tables = compare(groups, args)
    if args.write:
        scoreboard.publish(tables)


if __name__ == "__main__":
    main()
