"""Turn off each part of the default call in turn, and print the F1 and time of the default call.

    python benchmarks/model_ablation.py FOLDER [FOLDER ...] [--graphs NAME ...] [--write]

FOLDER is as for quality.py. Processor time is a ratio to that with every part on.
--write puts a summary in docs/benchmarks.md, by default of the graphs in `PUBLISHED`.
"""

import argparse
import time
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from common import Graph, graph_names, load, print_setup, print_table, publish_table, published

import nx_neo

# None of them is held out, since this table decides which parts stay.
PUBLISHED = (
    *("knn-digits", "knn-touching", "dense-digits", "newsgroups"),
    *("email-Eu-core", "ppi-collins", "facebook-348", "abcd-0.6"),
)
NOTABLE = 0.005  # a smaller change of F1 is left out of the summary


def _unchanged(value: object, *_: object) -> object:
    return value


def _second(_: object, value: object, *__: object) -> object:
    return value


# For each part, a name within nx_neo, and what to put there to turn it off.
PARTS: dict[str, tuple[str, object]] = {
    "regions": ("_model.leaves.find_regions", lambda graph: np.zeros(graph.n, np.int32)),
    "seeds": ("_model.search.with_seeds", _unchanged),
    "large parts": ("_model.search.with_large_parts", _unchanged),
    "reuniting": ("_model.search.reunite", _unchanged),
    "nesting": ("_model.search.without_nested", _unchanged),
    "division": ("_model.division.Division.applied", _second),
    "overlap cost": ("_model.settings.FAIR_RETURN", 0.0),
    "least leak": ("_model.settings.LEAST_LEAK", 0.0),
    "faint regions": ("_model.leaves.with_faint_regions", _second),
    "small cliques": ("_model.leaves.with_small_cliques", _second),
    "plain ties": ("_model.leaves.with_plain_ties", _second),
    "uniting patches": ("_tree.borders.LEAST_DOUBT", (1, 1)),
    "NEO step": ("_cut.confined.Confinement._step", _second),
    "LRSDP": ("_cut.confined.Confinement.relax", _second),
}


def without(part: str | None) -> AbstractContextManager[object]:
    """Turn a part off for the length of a `with` block."""
    return patch(f"nx_neo.{PARTS[part][0]}", PARTS[part][1]) if part else nullcontext()


def measure(part: str | None, graphs: list[Graph], seeds: int) -> list[float]:
    """Return the processor time, and each graph's mean F1."""
    with without(part):
        started = time.process_time()
        found = [
            [nx_neo.neo_cover(graph.matrix, seed=seed, n_jobs=1) for seed in range(seeds)]
            for graph in graphs
        ]
        seconds = time.process_time() - started
    return [seconds] + [
        fmean(nx_neo.quality.average_f1(graph.truth, cover) for cover in covers)
        for graph, covers in zip(graphs, found, strict=True)
    ]


def publish(scores: dict[str | None, list[float]], names: list[str], seeds: int) -> None:
    """Put in the manual how far F1 falls and rises at most without each part, and where."""
    rows = []
    for part in filter(None, scores):
        changes = np.subtract(scores[part], scores[None])
        cells = [
            f"{changes[i]:+.3f} ({names[i]})" if sign * changes[i] >= NOTABLE else ""
            for sign, i in ((-1, changes.argmin()), (1, changes.argmax()))
        ]
        rows.append([part, *cells])
    caption = f"Means over {seeds} seeds, on {', '.join(names)}. A blank is under {NOTABLE}."
    header = ["Off", "Greatest fall of F1", "Greatest rise"]
    publish_table("parts", header, rows, caption=caption)


def main() -> None:
    """Print one row for each part."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="folder")
    parser.add_argument("--graphs", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), metavar="NAME")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="put a summary in docs/benchmarks.md")
    args = parser.parse_args()
    if args.write:
        published("parts")  # fail before the measuring
    warnings.simplefilter("ignore", nx_neo.NEOWarning)
    homes = {name: folder for folder in args.folders for name in graph_names(parser, folder, [])}
    names = args.graphs or (PUBLISHED if args.write else homes)
    if missing := [name for name in names if name not in homes]:
        parser.error(f"no folder has the graph {missing[0]!r}; choose from {', '.join(homes)}")
    graphs = [load(homes[name], name) for name in names]
    graphs = [graph for graph in graphs if graph.truth]
    rows = {part: measure(part, graphs, args.seeds) for part in [None, *args.parts]}
    print_setup()
    print_table(
        f"{args.seeds} seeds.",
        ["Off", "Time", *(graph.name for graph in graphs)],
        ([part or "nothing", row[0] / rows[None][0], *row[1:]] for part, row in rows.items()),
    )
    if args.write:
        scores = {part: row[1:] for part, row in rows.items()}
        publish(scores, [graph.name for graph in graphs], args.seeds)


if __name__ == "__main__":
    main()
