"""What the benchmarks share: reading a data folder, timing, and printing Markdown."""

import argparse
import gzip
import platform
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import networkx as nx
import numpy as np
from scipy import sparse

from nx_neo._core.threads import usable_cpus

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
PATIENCE = 1.5  # seconds after which a measurement is not repeated
_PACKAGES = "numpy scipy networkx networkit igraph infomap cdlib pymetis scikit-learn"


@dataclass
class Graph:
    """A graph on the nodes 0 to n − 1, in the form that each tool reads."""

    name: str
    matrix: sparse.csr_array
    truth: list[set[int]]

    @property
    def n(self) -> int:
        """The number of nodes."""
        return int(self.matrix.shape[0])

    @property
    def edges(self) -> int:
        """The number of edges."""
        return int(self.matrix.nnz // 2)

    @cached_property
    def networkx(self) -> nx.Graph:
        """The graph for networkx."""
        return nx.from_scipy_sparse_array(self.matrix)

    @cached_property
    def networkit(self) -> Any:
        """The graph for NetworKit."""
        import networkit

        upper = sparse.triu(self.matrix)
        G = networkit.Graph(self.n, weighted=bool((upper.data != 1).any()))
        for edge in zip(upper.row.tolist(), upper.col.tolist(), upper.data.tolist(), strict=True):
            G.addEdge(*edge)
        return G


def graph_names(parser: argparse.ArgumentParser, folder: Path, chosen: list[str]) -> list[str]:
    """Return the `chosen` names, or else all in the folder. Exit if one is missing."""
    found = sorted(p.name.removesuffix(".edges.gz") for p in folder.glob("graphs/*.edges.gz"))
    if not found:
        parser.error(f"{folder} has no graphs/NAME.edges.gz")
    if missing := [name for name in chosen if name not in found]:
        parser.error(f"{folder} has no graph {missing[0]!r}; choose from {', '.join(found)}")
    return chosen or found


def load(folder: Path, name: str) -> Graph:
    """Read a graph, and those of its true communities that have three nodes or more."""
    rows = np.loadtxt(folder / "graphs" / f"{name}.edges.gz", dtype=object, ndmin=2)
    ends = rows[:, :2].ravel()
    nodes = sorted(set(ends), key=lambda node: (len(node), node))  # numbers keep their order
    index = {node: i for i, node in enumerate(nodes)}
    heads, tails = np.array([index[node] for node in ends], np.int32).reshape(-1, 2).T
    weights = rows[:, 2].astype(float) if rows.shape[1] > 2 else np.ones(len(rows))
    half = sparse.csr_array((weights, (heads, tails)), shape=(len(nodes), len(nodes)))
    truth = []
    if (path := folder / "graphs" / f"{name}.cmty.gz").exists():
        with gzip.open(path, "rt") as lines:
            truth = [{index[v] for v in line.split() if v in index} for line in lines]
    return Graph(name, half + half.T, [members for members in truth if len(members) >= 3])


def timed(
    call: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> tuple[Result, float]:
    """Return what a call gives, and the seconds it took."""
    started = time.perf_counter()
    result = call(*args, **kwargs)
    return result, time.perf_counter() - started


def best(
    call: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> tuple[Result, float]:
    """Return what a call gives, and the seconds of the quickest of up to three runs."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < PATIENCE:
        result, seconds = timed(call, *args, **kwargs)
        times.append(seconds)
    return result, min(times)


def print_setup(write: bool = False) -> None:
    """Print one line of hardware and versions, and on request put it in `PAGE`."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = [
        f"{d.name} {d.version}" for p in _PACKAGES.split() for d in metadata.distributions(name=p)
    ]
    line = (
        f"{model[1] if model else platform.machine()}, {usable_cpus()} CPUs, {platform.system()}; "
        f"Python {platform.python_version()}, {', '.join(dict.fromkeys(versions))}."
    )
    print(line)
    if write:
        _publish("setup", [line])


def print_table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[object]], marker: str | None = None
) -> None:
    """Print a Markdown table, each row as soon as it is known. None stands for not measured.

    With a `marker`, also put it in `PAGE`.
    """
    if marker:
        _place(marker)  # fail before the measuring
    lines = [f"| {' | '.join(header)} |", f"|---|{'--:|' * (len(header) - 1)}"]
    print(f"\n{caption}\n", *lines, sep="\n")
    for row in rows:
        lines.append(f"| {' | '.join(map(_cell, row))} |")
        print(lines[-1], flush=True)
    if marker:
        _publish(marker, lines)


def _place(marker: str) -> tuple[str, str]:
    """Return what `PAGE` has up to `<!-- marker -->`, and from the next `<!-- end -->` on."""
    before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {marker} -->")
    _, end, after = rest.partition("<!-- end -->")
    if not end:
        raise SystemExit(f"{PAGE} has no place for {marker!r}")
    return before + start, end + after


def _publish(marker: str, lines: list[str]) -> None:
    before, after = _place(marker)
    PAGE.write_text("\n".join([before, "", *lines, "", after]), "utf-8")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value < 10 else f"{value:,.1f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)
