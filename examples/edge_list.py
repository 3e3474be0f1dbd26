"""Read a graph file, and write one community a line, with tabs between its nodes.

networkx reads .graphml, .gexf and .gml. pandas reads an edge a row from any other UTF-8 file, which
may be compressed. Cells are apart by commas in .csv, by tabs in .tsv, and otherwise by white space.
A first row that names the columns source and target is a header. Without one, they come first.
For a header with other names, pass them as --columns.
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
TWO_MODE = r"%\s*bip\b|%%MatrixMarket"  # headers of files that number their two sides apart
# What a spreadsheet would run, after any apostrophes. A signed number is harmless.
FORMULA = re.compile(r"'*(?![+-][0-9.]+\Z)\s*[=+@-]")


def read_graph(path: Path, separator: str | None, names: list[str], weighted: bool) -> nx.Graph:
    """Read the format that the suffix names, or the one before a suffix such as .gz."""
    suffixes = [suffix.lower() for suffix in reversed(path.suffixes[-2:])]
    suffix = next((s for s in suffixes if s in READERS | SEPARATORS), "")
    if suffix in READERS:
        return READERS[suffix](path)
    source = path if suffix == ".csv" else without_comments(path)
    separator = separator or SEPARATORS.get(suffix, WHITE_SPACE)
    try:
        table = pd.read_csv(source, sep=separator, skipinitialspace=True, **AS_TEXT).map(str.strip)
    except pd.errors.ParserError as error:
        raise ValueError(
            f"{str(error).rpartition(': ')[2].strip()}. No row may have more cells than the first: "
            "remove a title line or a comment, and put a name with the separator in paired quotes"
        ) from None
    if separator == WHITE_SPACE and 2 in table:
        is_name = table[2].str.match(r"[^-+.\d{#%]") & ~is_header(table, names)
        refuse(table, is_name, "its third word is no number: use .tsv for names with spaces")
    edges = edge_columns(table, names, ["source", "target", "weight"][: 2 + weighted])
    if suffix != ".csv":
        cut_short = r"[\d.]+\s*[#%]" + r"|.+#." * (separator == WHITE_SPACE)
        commented = edges.apply(lambda cells: cells.str.match(cut_short)).any(axis=1)
        refuse(edges, commented, "put a comment on a line of its own, or use .csv for such a name")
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
    remedy = "rows and columns may be numbered apart: give them different names, in a .csv"
    refuse(lines.to_frame(), lines.str.match(TWO_MODE), remedy)
    return io.StringIO("\n".join(lines.mask(lines.str.match(COMMENT), "")))


def is_header(table: pd.DataFrame, names: list[str]) -> pd.Series:
    """Mark the rows that name the source and the target. Joined files repeat their header."""
    cells = table.map(str.lower)
    return (cells == names[0]).any(axis=1) & (cells == names[1]).any(axis=1)


def edge_columns(table: pd.DataFrame, names: list[str], columns: list[str]) -> pd.DataFrame:
    """Return the `columns`, by the header or else by position, from the rows that are not empty."""
    table = table[(table != "").any(axis=1)]
    first, headers = table[:1].to_numpy().ravel().tolist(), is_header(table, names)
    refuse(table, headers & (table != first).any(axis=1), "a header must be the first row")
    if headers.any():
        table = table[~headers].set_axis([cell.lower() for cell in first], axis=1)
        wanted = names[: len(columns)]
    else:
        wanted = list(range(len(columns)))
        numbers = table.iloc[:, :3].apply(pd.to_numeric, errors="coerce").notna()
        if len(table) > 1 and not numbers.iloc[0].any() and numbers[1:].all().any():
            raise ValueError(f"{first} looks like a header or a title: see --columns, or remove it")
        print(f"No header names {names[0]} and {names[1]}, so {first} is an edge", file=sys.stderr)
    edges = table.loc[:, table.columns.isin(wanted)].reindex(columns=wanted, fill_value="")
    remedy = f"each edge needs {names[: len(columns)]}: see also --separator and --columns"
    refuse(table, (edges == "").any(axis=1), remedy)
    return edges.set_axis(columns, axis=1)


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
    parser.add_argument(
        "--columns",
        type=lambda text: text.lower().split(","),
        default="source,target,weight",
        help="the header's names for these, in this order (default: %(default)s)",
    )
    args = parser.parse_args()
    if len(args.columns) < 2 + args.weighted:
        parser.error("--columns must name the source, the target and any weight, with commas")
    given = {name: x for name in ("k", "alpha", "beta") if (x := getattr(args, name)) is not None}

    try:
        G = read_graph(args.edges, args.separator, args.columns, args.weighted)
        weight = "weight" if args.weighted else None
        cover = nx_neo.neo_cover(G, **given, weight=weight, seed=args.seed)
    except Exception as error:  # each format and each compression has errors of its own
        sys.exit(f"{args.edges}: {type(error).__name__}: {error}")

    sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, delimiter="\t", lineterminator="\n").writerows(map(as_cells, cover))
    print(cover, file=sys.stderr)


if __name__ == "__main__":
    main()
