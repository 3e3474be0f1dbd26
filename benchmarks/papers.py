"""Repeat experiments of the NEO-K-Means papers, with and without LRSDP, and print Markdown tables.

    python benchmarks/papers.py [FOLDER] [--seeds 5] [--write]

The last table needs a data folder with graphs/facebook-0-with-ego.edges.gz, and with synth2,
emotions, scene and yeast as vectors/NAME.npz. docs/papers.md explains each table.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

import common
import networkx as nx
import numpy as np

import nx_neo
from nx_neo import quality

Rows: TypeAlias = Iterator[list[object]]

# k, alpha, beta and the convex optimum on Les Misérables, from table 2 of the KDD 2015 paper.
OPTIMA = [
    (2, 0.2, 0, -1.937268),
    (2, 0.3, 0, -1.949212),
    (3, 0.2, 0.05, -2.845720),
    (3, 0.3, 0.05, -2.859959),
]
# The alpha that we use on each set of labelled vectors, and the range of the published mean F1.
LABELLED = {
    "emotions": (1.6, "0.543 to 0.547"),
    "scene": (0.06, "0.610 to 0.613"),
    "yeast": (3.5, "0.360 to 0.391"),
}


def both(call: Callable[..., nx_neo.Cover], plain: str, seeds: int) -> list[list[nx_neo.Cover]]:
    """Return the cover for each seed, first from the start `plain` and then with LRSDP."""
    return [[call(init=init, seed=seed) for seed in range(seeds)] for init in (plain, "lrsdp")]


def means(runs: list[list[nx_neo.Cover]], score: Callable[[nx_neo.Cover], float]) -> list[float]:
    """Return the mean score of each list of covers."""
    return [fmean(map(score, covers)) for covers in runs]


def cuts(seeds: int) -> Rows:
    """Compare the cuts of the published steps with those of nx_neo's own."""
    cases = [("Karate club", nx.karate_club_graph(), 2, 0.2)]
    cases += [("Les Misérables", nx.les_miserables_graph(), k, k / 10) for k in (2, 3)]
    for name, G, k, alpha in cases:
        row: list[object] = [name, k, f"{alpha:g}"]
        for sigma in 1, "auto":
            call = partial(nx_neo.neo_cover, G, k, alpha, 0, weight=None, sigma=sigma)
            row += means(both(call, "multilevel", seeds), lambda cover: cover.objective)
        yield row


def optima() -> Rows:
    """Compare both low-rank solvers with the published optimum of the convex relaxation."""
    K, w = nx_neo.graph_kernel(nx.les_miserables_graph(), sigma=0, weight=None)
    for k, alpha, beta, optimum in OPTIMA:
        solve = partial(nx_neo.solve_lrsdp, K, k, alpha, beta, sample_weight=w, seed=0)
        values = optimum, solve(method="alm").objective, solve(method="projected").objective
        yield [k, f"{alpha:g}", f"{beta:g}", *(f"{value:.6f}" for value in values)]


def published(folder: Path, seeds: int) -> Rows:
    """Compare with the figures that the authors give for their own data."""
    A = common.load(folder, "facebook-0-with-ego").matrix
    runs = both(partial(nx_neo.neo_cover, A, 32, 3, 0), "multilevel", seeds)
    cut = means(runs, lambda cover: cover.objective / 32)
    yield ["Facebook, k=32, alpha=3", "Mean cut", "0.371 without LRSDP, 0.279 with", *cut]

    X, _ = read_vectors(folder, "synth2")
    runs = both(partial(nx_neo.neo_kmeans, X, 2, 0.1, 0.005), "k-means++", seeds)
    objectives = [f"{value:.4f}" for value in means(runs, lambda cover: cover.objective)]
    yield ["synth2, k=2, alpha=0.1, beta=0.005", "Objective", "2451.8944", *objectives]

    for name, (alpha, theirs) in LABELLED.items():
        X, truth = read_vectors(folder, name)
        if name == "emotions":  # whose columns have different units
            X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
        f1 = partial(quality.average_f1, truth, two_sided=False)
        runs = both(partial(nx_neo.neo_kmeans, X, len(truth), alpha, 0), "k-means++", seeds)
        label, baseline = f"{name}, k={len(truth)}, alpha={alpha}", f1([range(len(X))])
        yield [label, f"F1 (one cluster: {baseline:.3f})", theirs, *means(runs, f1)]


def read_vectors(folder: Path, name: str) -> tuple[np.ndarray, list[set[int]]]:
    """Return a matrix, and the rows that have each label."""
    with np.load(folder / "vectors" / f"{name}.npz") as file:
        return file["X"], [set(np.flatnonzero(label).tolist()) for label in file["Y"].T]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=5, help="runs for a mean (%(default)s)")
    parser.add_argument("--write", action="store_true", help="put the tables in docs/papers.md")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    if args.folder:
        common.graph_names(parser, args.folder, ["facebook-0-with-ego"])
        for name in "synth2", *LABELLED:
            if not (args.folder / "vectors" / f"{name}.npz").exists():
                parser.error(f"{args.folder} has no vectors/{name}.npz")
    warnings.simplefilter("ignore", nx_neo.NEOWarning)

    def show(marker: str, header: Sequence[str], rows: Rows) -> None:
        place = marker if args.write else None
        common.print_table(f"**{marker}**", header, rows, place, common.PAPERS)

    header = ["Graph", "k", "alpha", "Published steps", "With LRSDP", "Our steps", "With LRSDP"]
    show("cuts", header, cuts(args.seeds))
    show("optima", ["k", "alpha", "beta", "Published", '`"alm"`', '`"projected"`'], optima())
    if args.folder:
        header = ["Data", "Measure", "The authors'", "Ours without LRSDP", "With LRSDP"]
        show("published", header, published(args.folder, args.seeds))


if __name__ == "__main__":
    main()
