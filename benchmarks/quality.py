"""Score the default call and its peers against known communities, and print a Markdown table.

    pip install ".[bench]"
    python benchmarks/quality.py FOLDER [FOLDER ...] [--cache DIR] [--write]

FOLDER/graphs/NAME.edges.gz has each undirected edge once, as `u v` or `u v weight`, with no
self-loops. NAME.cmty.gz has one true community a line. A row is the mean over the graphs whose
names match one pattern. A dash means that the method ran out of time on one of them, and
"error" that it failed. Every run has a process of its own, so this needs `fork`.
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
from pathlib import Path
from statistics import fmean

import numpy as np
from common import Graph, graph_names, load, print_setup, print_table
from methods import METHODS, Found
from scipy import sparse

from nx_neo import quality

CDLIB_BEST = "lpanni", "egonet_splitter", "coach"
COLUMNS = "nx_neo", "Infomap", "Leiden", "Louvain", "LFM", *CDLIB_BEST, "One"
ROWS = {
    "Facebook circles": "facebook-*[0-9]",
    "email-Eu-core": "email-Eu-core",
    "Proteins, Collins": "ppi-collins",
    "Proteins, Krogan": "ppi-krogan-core",
    "Football": "football",
    "Dolphins": "dolphins",
    "BlogCatalog": "blogcatalog",
    "com-dblp": "com-dblp",
    "LFR, 10% overlap": "lfr-sparse-*-on10-*",
    "LFR, 50% overlap": "lfr-sparse-*-on50-*",
    "LFR, all overlap": "lfr-everyone-*",
    "LFR, noisy": "lfr-mixed-*",
    "LFR, wide sizes": "lfr-wide",
    "LFR, weighted": "lfr-weighted",
    "*Held out:* planted covers": "planted-*",
    "*Held out:* LFR, no overlap": "disjoint-*",
    "*Held out:* LFR, two layers": "layers-*",
    "*Held out:* ABCD, outliers": "abcd-*",
}
NEAR_COPY = 0.9  # the Jaccard similarity above which two communities are the same one
LATE, FAILED = "–", "error"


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


def score(method: str, graphs: list[Graph], args: argparse.Namespace, cache: Path) -> float | str:
    """Return a method's mean score over graphs and seeds, or why there is none."""
    measure = {"f1": quality.average_f1, "nmi": quality.overlapping_nmi}[args.score]
    values = []
    for graph in graphs:
        truth = distinct(graph.truth, graph.n)
        for seed in range(args.seeds):
            found = run(method, graph, seed, args.limit, cache)
            if isinstance(found, str):
                return found
            values.append(measure(truth, distinct(found, graph.n), nodes=range(graph.n)))
    return fmean(values)


def best_in_bold(scores: list[float | str]) -> list[str]:
    """Write a row's scores, and mark all that are best as written."""
    best = max((f"{s:.3f}" for s in scores if not isinstance(s, str)), default=None)
    cells = [s if isinstance(s, str) else f"{s:.3f}" for s in scores]
    return [f"**{cell}**" if cell == best else cell for cell in cells]


def main() -> None:
    """Print a row for each group of graphs, and a column for each method."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="folder")
    add("--graphs", nargs="+", metavar="PATTERN", help="a row for each, such as 'lfr-*'")
    add("--methods", nargs="+", choices=METHODS, default=COLUMNS)
    add("--score", choices=("f1", "nmi"), default="f1", help="two-sided F1, or McDaid's NMI")
    add("--seeds", type=int, default=1, help="runs on each graph (%(default)s)")
    add("--limit", type=int, default=60, help="CPU seconds for a run (%(default)s)")
    add("--cache", type=Path, help="keep the peers' communities here; nx_neo always runs anew")
    add("--write", action="store_true", help="put the table in docs/benchmarks.md")
    args = parser.parse_args()
    if min(args.seeds, args.limit) < 1:
        parser.error("--seeds and --limit must be at least 1")

    homes = {name: folder for folder in args.folders for name in graph_names(parser, folder, [])}
    groups = {}
    for label, pattern in ({p: p for p in args.graphs} if args.graphs else ROWS).items():
        graphs = [load(homes[name], name) for name in fnmatch.filter(homes, pattern)]
        if not (graphs and all(graph.truth for graph in graphs)):
            parser.error(f"{pattern!r} must match graphs with true communities; see --graphs")
        groups[label + (f" ({len(graphs)})" if len(graphs) > 1 else "")] = graphs
    if any(method.islower() and method != "nx_neo" for method in args.methods):
        with contextlib.redirect_stdout(sys.stderr):
            importlib.import_module("cdlib.algorithms")  # once, and outside the time limit

    print_setup()
    with tempfile.TemporaryDirectory() as scratch:
        caches = dict.fromkeys(args.methods, args.cache or Path(scratch))
        caches["nx_neo"] = Path(scratch)
        (args.cache or Path(scratch)).mkdir(parents=True, exist_ok=True)
        rows = (
            [label, *best_in_bold([score(m, graphs, args, caches[m]) for m in args.methods])]
            for label, graphs in groups.items()
        )
        marker = args.score if args.write else None
        print_table(f"{args.score.upper()}:", ["Graphs", *args.methods], rows, marker)


if __name__ == "__main__":
    main()
