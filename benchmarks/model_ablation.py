"""Turn off each part of the default call in turn, and print the F1 and time of the default call.

    python benchmarks/model_ablation.py FOLDER [--graphs NAME ...] [--parts NAME ...]

FOLDER is as for quality.py. Processor time is a ratio to that with every part on.
"""

import argparse
import time
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from common import Graph, graph_names, load, print_setup, print_table

import nx_neo


def _unchanged(value: object, *_: object) -> object:
    return value


def _second(_: object, value: object, *__: object) -> object:
    return value


# For each part, a name within nx_neo, and what to put there to turn it off.
PARTS: dict[str, tuple[str, object]] = {
    "regions": ("_model.leaves.find_regions", lambda graph: np.zeros(graph.n, np.int32)),
    "seeds": ("_model.search.with_seeds", _unchanged),
    "sparing": ("_model.settings.SPARED_ROUNDS", 0),
    "reuniting": ("_model.search.reunite", _unchanged),
    "nesting": ("_model.search.without_nested", _unchanged),
    "division": ("_model.division.Division.applied", _second),
    "overlap cost": ("_model.settings.FAIR_RETURN", 0.0),
    "least leak": ("_model.settings.LEAST_LEAK", 0.0),
    "faint regions": ("_model.leaves.with_faint_regions", _second),
    "plain ties": ("_model.leaves.with_plain_ties", _second),
    "uniting patches": ("_tree.borders.PATCH_DOUBT", np.inf),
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


def main() -> None:
    """Print one row for each part."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graphs", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), metavar="NAME")
    parser.add_argument("--seeds", type=int, default=2)
    args = parser.parse_args()
    warnings.simplefilter("ignore", nx_neo.NEOWarning)
    graphs = [load(args.folder, name) for name in graph_names(parser, args.folder, args.graphs)]
    graphs = [graph for graph in graphs if graph.truth]
    rows = {part: measure(part, graphs, args.seeds) for part in [None, *args.parts]}
    print_setup()
    print_table(
        f"{args.seeds} seeds.",
        ["Off", "Time", *(graph.name for graph in graphs)],
        ([part or "nothing", row[0] / rows[None][0], *row[1:]] for part, row in rows.items()),
    )


if __name__ == "__main__":
    main()
