"""Turn off each part of the unguided search in turn, and print what changes.

    python benchmarks/ablation.py FOLDER [--graphs NAME ...] [--parts NAME ...]

FOLDER is as for speed.py. Each graph is divided with k=32, alpha=0.2 and with one community for
every 50 nodes, alpha=1. The cut and the processor time are ratios to those with every part on.
F1 is that on planted covers, with their true k, alpha and beta. The other columns are the flaws
that the guards are there for.
"""

import argparse
import time
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import fmean, geometric_mean
from unittest.mock import patch

import numpy as np
from common import graph_names, load, print_setup, print_table
from scipy import sparse

import nx_neo
from nx_neo._core.memberships import NEAR_COPY, Memberships
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph

# For each part, a name within nx_neo, and what to put there to turn it off.
PARTS: dict[str, tuple[str, object]] = {
    "whisker prior": ("_partition.multilevel._PRIOR_SHARE", 0),
    "least prior": ("_partition.multilevel._PRIOR_NODES", 1e-9),
    "giant penalty": ("_partition.multilevel._TIE", 0),
    "tie exception": ("_partition.multilevel._TIE", np.inf),
    "bottlenecks": ("_partition.multilevel.parts_between_bottlenecks", lambda *given: given[-1]),
    "restarts": ("_partition.levels._RESTARTS", 0),
    "growth": ("_cut.start.grow", lambda graph, state, rules: state),
    "NEO step": ("_cut.moves.Moves.cut", np.inf),
    "exact moves": ("_cut.moves.Moves.improve", lambda *_: None),
    "LRSDP": ("_cut.refinement.relax_on_support", lambda kernel, start, *_: start),
    "limit on giants": ("_cut.rules.giant_size", lambda n, *_: n),
    "bounded search": ("_cut.rules._REACH", 1 << 31),
    "guard on copies": ("_cut.rules.NEAR_COPY", 1),
}


def without(part: str | None) -> AbstractContextManager[object]:
    """Turn a part off for the length of a `with` block."""
    return patch(f"nx_neo.{PARTS[part][0]}", PARTS[part][1]) if part else nullcontext()


def flaws(A: sparse.csr_array, cover: nx_neo.Cover) -> list[float]:
    """Return the largest size over n, the median over n/k, and the disconnected and duplicated."""
    members, workers = Memberships.from_matrix(cover.membership.tocsr()), Workers()
    cut_off = read_graph(A, "weight")[1].cut_off(members, workers)
    met = members.similarities(members)
    return [
        members.sizes.max() / members.n,
        float(np.median(members.sizes)) * members.k / members.n,
        np.count_nonzero(np.bincount(members.clusters, cut_off) > 0.15 * members.sizes),
        len(set(met.row[(met.data > NEAR_COPY) & (met.row != met.col)])),
    ]


def measure(part: str | None, matrices: list[sparse.csr_array], seeds: int) -> list[float]:
    """Return the cut, the processor time, F1 and the flaws."""
    cases = [
        (A, min(k, A.shape[0]), alpha, seed)
        for A in matrices
        for k, alpha in [(32, 0.2), (max(A.shape[0] // 50, 4), 1)]
        for seed in range(seeds)
    ]
    with without(part):
        started = time.process_time()
        covers = [nx_neo.neo_cover(A, k, alpha, 0, seed=s, n_jobs=1) for A, k, alpha, s in cases]
        seconds, scores = time.process_time() - started, []
        for seed in range(seeds):
            for mixing in 0.2, 0.3:
                G = nx_neo.planted_cover_graph(1000, 12, 0.2, 0.05, mixing=mixing, seed=seed)
                found = nx_neo.neo_communities(G, 12, 0.2, 0.05, seed=seed)
                scores.append(nx_neo.quality.average_f1(G.graph["communities"], found))
    largest, median, pieces, copies = np.array(list(map(flaws, (c[0] for c in cases), covers))).T
    cut = geometric_mean(cover.objective for cover in covers)
    return [cut, seconds, fmean(scores), largest.max(), median.min(), pieces.sum(), copies.sum()]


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
    names = graph_names(parser, args.folder, args.graphs)
    matrices = [load(args.folder, name).matrix for name in names]
    measure(None, matrices[:1], 1)  # the first call pays for imports
    full = measure(None, matrices, args.seeds)

    def row(part: str | None) -> list[object]:
        cut, seconds, *shares, pieces, copies = (
            measure(part, matrices, args.seeds) if part else full
        )
        ratios = cut / full[0], seconds / full[1]
        return [part or "nothing", *ratios, *shares, int(pieces), int(copies)]

    print_setup()
    print_table(
        f"{', '.join(names)}; {args.seeds} seeds.",
        ["Off", "Cut", "Time", "F1", "Largest / n", "Median / (n/k)", "Disconnected", "Copies"],
        map(row, [None, *args.parts]),
    )


if __name__ == "__main__":
    main()
