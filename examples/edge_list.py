"""Read a graph file, and write one community a line, with tabs between its nodes.

networkx reads .graphml, .gexf and .gml. pandas reads an edge a row from any other UTF-8 file, which
may be compressed. Cells are apart by commas in .csv, by tabs in .tsv, and otherwise by white space.
A first row that names the columns source and target is a header. Without one, they come first.
"""

import argparse
import csv
import io
import re
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

import nx_neo

READERS = {".graphml": nx.read_graphml, ".gexf": nx.read_gexf, ".gml": nx.read_gml}
SEPARATORS = {".csv": ",", ".tsv": "\t"}
WHITE_SPACE = r"\s+"
AS_TEXT = {"header": None, "dtype": str, "na_filter": False}  # so that 007 and NA stay names
COMMENT = r"\s*[#%]+(?:\s|$)"  # which #DIV/0! and #python are not
# What a spreadsheet would run, after any apostrophes. A signed number is harmless.
FORMULA = re.compile(r"'*(?![+-][0-9.]+\Z)\s*[=+@-]")


def read_graph(path: Path, separator: str | None, weighted: bool) -> nx.Graph:
    """Read the format that the suffix names, or the one before a suffix such as .gz."""
    suffixes = [suffix.lower() for suffix in reversed(path.suffixes[-2:])]
    suffix = next((s for s in suffixes if s in READERS | SEPARATORS), "")
    if suffix in READERS:
        return READERS[suffix](path)
    source = path if suffix == ".csv" else without_comments(path)
    separator = separator or SEPARATORS.get(suffix, WHITE_SPACE)
    table = pd.read_csv(source, sep=separator, skipinitialspace=True, **AS_TEXT).map(str.strip)
    if separator == WHITE_SPACE and 2 in table:
        is_name = table[2].str.match(r"(?!weight$)[^-+.\d{#%]", case=False)
        refuse(table, is_name, "its third word is no number: use .tsv for names with spaces")
    edges = edge_columns(table, ["source", "target", "weight"][: 2 + weighted])
    if weighted:
        weights = pd.to_numeric(edges["weight"], errors="coerce")
        refuse(edges, weights.isna(), "write a weight like 1234.5")
        return nx.from_pandas_edgelist(
            edges.assign(weight=weights), edge_attr="weight", create_using=nx.MultiGraph
        )
    return nx.from_pandas_edgelist(edges)


def without_comments(path: Path) -> io.StringIO:
    """Blank the comment lines. The `comment` of pandas would also cut the name C# short."""
    whole = {"sep": "\0", "quoting": csv.QUOTE_NONE, "skip_blank_lines": False, "names": ["line"]}
    lines = pd.read_csv(path, **whole, **AS_TEXT)["line"]
    return io.StringIO("\n".join(lines.mask(lines.str.match(COMMENT), "")))


def edge_columns(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return the `columns`, by the header or else by position, from the rows that are not empty."""
    table = table[(table != "").any(axis=1)]
    first = table[:1].to_numpy().ravel().tolist()
    if {"source", "target"} <= set(header := [cell.lower() for cell in first]):
        table = table[1:].set_axis(header, axis=1)
    else:
        print(f"No header names source and target, so {first} is an edge", file=sys.stderr)
        table = table.rename(columns=dict(enumerate(columns)))
    edges = table.loc[:, table.columns.isin(columns)].reindex(columns=columns, fill_value="")
    refuse(table, (edges == "").any(axis=1), f"each edge needs {columns}: see also --separator")
    return edges


def refuse(table: pd.DataFrame, bad: pd.Series, remedy: str) -> None:
    """Raise ValueError at the first bad row."""
    if bad.any():
        raise ValueError(f"cannot read the row {table[bad].iloc[0].tolist()}: {remedy}")


def as_cells(community: set[object]) -> list[str]:
    """Sort the names, and put an apostrophe before those that would pass for a formula."""
    names = sorted(map(str, community), key=lambda x: (x.zfill(20) if x.isdecimal() else x, x))
    return [f"'{name}" if FORMULA.match(name) else name for name in names]


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=Path, help="the file to read")
    parser.add_argument("-k", type=int, help="number of communities (default: estimated)")
    parser.add_argument("--alpha", type=float, help="overlap (default: estimated)")
    parser.add_argument("--beta", type=float, help="share of outliers (default: estimated)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--weighted", action="store_true", help="read edge weights")
    parser.add_argument("--separator", help="between cells (default: by the suffix)")
    args = parser.parse_args()
    given = {name: x for name in ("k", "alpha", "beta") if (x := getattr(args, name)) is not None}

    try:
        G = read_graph(args.edges, args.separator, args.weighted)
        weight = "weight" if args.weighted else None
        cover = nx_neo.neo_cover(G, **given, weight=weight, seed=args.seed)
    except Exception as error:  # each format and each compression has errors of its own
        sys.exit(f"{args.edges}: {type(error).__name__}: {error}")

    sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, delimiter="\t", lineterminator="\n").writerows(map(as_cells, cover))
    print(cover, file=sys.stderr)


if __name__ == "__main__":
    main()
