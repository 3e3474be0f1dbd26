"""Turn off each part of the model in turn, and print the F1 and time of the default call.

    python benchmarks/model_ablation.py FOLDER [--graphs NAME ...] [--parts NAME ...]

FOLDER is as for quality.py. Processor time is a ratio to that with every part on.
tests/model/test_model_parts.py uses the same switches.
"""

import argparse
import time
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from common import Graph, graph_names, load, print_setup, print_table

import nx_neo
from nx_neo._model.model import Model
from nx_neo._model.search import fine_partition


def _unchanged(value: object, *_: object) -> object:
    return value


def _no_partition(*arguments: Any) -> Model:
    model = fine_partition(*arguments)
    return model.keeping(np.zeros(model.k, bool))


# For each part, a name within nx_neo, and what to put there to turn it off.
PARTS: dict[str, tuple[str, object]] = {
    "partition": ("_model.search.fine_partition", _no_partition),
    "spectrum": ("_model.search.spectral_partition", lambda *_: None),
    "spectral start": ("_model.constants.CLEAR", np.inf),
    "seeds": ("_model.search.add_seeds", _unchanged),
    "pruning": ("_model.search.prune", _unchanged),
    "second start": ("_model.constants.SMALL_GRAPH", 0),
    "splits": ("_model.search.split", _unchanged),
    "nesting": ("_model.search.without_nested", _unchanged),
    "overlap cost": ("_model.search.weigh_overlap", _unchanged),
    "community cost": ("_model.constants.COMMUNITY_COST", 0.0),
    "outlier floor": ("_model.constants.LEAST_OUTLIERS", 1e-9),
    "chance members": ("_model.constants.WIDE", np.inf),
    "hub evidence": ("_model.constants.HUB_EVIDENCE", 0.0),
    "heavy tail": ("_model.constants.TAIL_SHARE", 1e-99),
    "few nodes": ("_model.constants.FEW_NODES", 0),
    "dense core": ("_model.constants.DENSE", 2.0),
    "linked to all": ("_model.estimate.linked_to_all", lambda _, cover: cover),
    "split at hubs": ("_model.estimate.split_at_hubs", lambda _g, _e, cover, *_: cover.clusters),
    "lift": ("_model.pruning.fit_lift", lambda ends, _: np.ones(len(ends))),
    "averaging": ("_model.constants.SAMPLES", 1),
    "calm nodes": ("_model.constants.CALM", 0.0),
    "NEO step": ("_cut.confined.Confinement._step", lambda _, state, sigma: state),
    "LRSDP": ("_cut.confined.Confinement.relax", lambda _, state: state),
    "confinement": ("_cut.confined.DOUBT", 0.7),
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
