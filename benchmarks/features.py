"""Time a call with node features against the same call without them, and print a Markdown table.

    python benchmarks/features.py [--nodes N] [--columns D]

The graph has planted communities. Informative features are the sum of a random centre for each of
a node's communities, plus noise as large. Times are CPU seconds on one thread, of one run each.
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
from common import print_setup, print_table

import nx_neo
from nx_neo import quality
from nx_neo.generators import planted_cover_graph


def rows(n: int, columns: int, k: int) -> Iterator[list[object]]:
    """Yield the measurements on a graph of `k` communities."""
    G, rng = planted_cover_graph(n, k, mixing=0.3, seed=0), np.random.default_rng(0)
    matrix, truth = nx.to_scipy_sparse_array(G, range(n)), G.graph["communities"]
    informative, noise = rng.normal(size=(2, n, columns))
    for members in truth:
        informative[list(members)] += rng.normal(size=columns)
    cases: dict[str, Any] = {"none": None, "noise": noise, "informative": informative}
    seconds = {}
    for name, features in cases.items():
        started = time.process_time()
        found = nx_neo.neo_communities(matrix, features=features, seed=0, n_jobs=1)
        seconds[name] = time.process_time() - started
        agreement = quality.overlapping_nmi(truth, found, nodes=G)
        yield [f"{k:,}", name, seconds[name], seconds[name] / seconds["none"], agreement]


def main() -> None:
    """Read the arguments, and print the table."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=128)
    arguments = parser.parse_args()
    n, columns = arguments.nodes, arguments.columns
    print_setup()
    print_table(
        f"{n:,} nodes with {columns} columns, and nothing given",
        ["Communities", "Features", "Seconds", "Ratio", "NMI"],
        (row for size in (2000, 100) for row in rows(n, columns, max(n // size, 2))),
    )


if __name__ == "__main__":
    main()
