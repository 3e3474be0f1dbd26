"""What the benchmarks share: reading a data folder, and printing Markdown."""

import argparse
import gzip
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_neo._core.threads import usable_cpus

PAPERS = Path(__file__).parents[1] / "docs" / "papers.md"
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
README = Path(__file__).parents[1] / "README.md"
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
    """Read a graph without its negative edges, and its true communities of three nodes or more."""
    rows = np.loadtxt(folder / "graphs" / f"{name}.edges.gz", dtype=object, ndmin=2)
    ends = rows[:, :2].ravel()
    nodes = sorted(set(ends), key=lambda node: (len(node), node))  # numbers keep their order
    index = {node: i for i, node in enumerate(nodes)}
    heads, tails = np.array([index[node] for node in ends], np.int32).reshape(-1, 2).T
    weights = rows[:, 2].astype(float) if rows.shape[1] > 2 else np.ones(len(rows))
    half = sparse.csr_array((weights.clip(0), (heads, tails)), shape=(len(nodes), len(nodes)))
    truth = []
    if (path := folder / "graphs" / f"{name}.cmty.gz").exists():
        with gzip.open(path, "rt") as lines:
            truth = [{index[v] for v in line.split() if v in index} for line in lines]
    return Graph(name, half + half.T, [members for members in truth if len(members) >= 3])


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
        _publish("setup", [line], PAGE)


def print_table(
    caption: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    marker: str | None = None,
    page: Path | None = None,
) -> None:
    """Print a Markdown table, each row as soon as it is known. None stands for not measured.

    With a `marker`, also put it in `page`, by default `PAGE`.
    """
    if marker:
        published(marker, page)  # fail before the measuring
    print(f"\n{caption}\n", *_head(header), sep="\n")
    kept = []
    for row in rows:
        kept.append(row)
        print(_line(row), flush=True)
    if marker:
        publish_table(marker, header, kept, page)


def publish_table(
    marker: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    page: Path | None = None,
) -> None:
    """Put a table between `<!-- marker -->` and the next `<!-- end -->`, by default in `PAGE`."""
    _publish(marker, [*_head(header), *map(_line, rows)], page or PAGE)


def published(marker: str, page: Path | None = None) -> list[list[str]]:
    """Return the header and the rows of the table at a marker, as text."""
    lines = _place(marker, page or PAGE)[1].splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]


def _place(marker: str, page: Path) -> tuple[str, str, str]:
    """Cut a page after `<!-- marker -->`, and before the next `<!-- end -->`."""
    before, start, rest = page.read_text("utf-8").partition(f"<!-- {marker} -->")
    inside, end, after = rest.partition("<!-- end -->")
    if not end:
        raise SystemExit(f"{page} has no place for {marker!r}")
    return before + start, inside, end + after


def _publish(marker: str, lines: list[str], page: Path) -> None:
    before, _, after = _place(marker, page)
    page.write_text("\n".join([before, "", *lines, "", after]), "utf-8")


def _head(header: Sequence[str]) -> list[str]:
    return [_line(header), f"|---|{'--:|' * (len(header) - 1)}"]


def _line(row: Sequence[object]) -> str:
    return f"| {' | '.join(map(_cell, row))} |"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value < 10 else f"{value:,.1f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)
