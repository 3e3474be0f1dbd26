"""Read an undirected edge list, and write one community a line, with tabs between its nodes.

A .csv file has a header with the columns source and target, and any text as node names.
Any other file is SNAP or KONECT text: two whole numbers a line, and comments after # or %.
Either is UTF-8, and may be compressed (.gz, .bz2, .xz, .zip). Needs pandas.

Further columns are ignored, and a repeated edge counts once. With --weighted, the column weight
(in SNAP text, the third) is read, and the weights of a repeated edge add up.
"""

import argparse
import csv
import lzma
import re
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import pandas as pd

import nx_neo

DAMAGED = (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
# What a spreadsheet would run, after any apostrophes. A signed number is harmless.
FORMULA = re.compile(r"'*(?![+-][0-9.]+\Z)[=+@-]")


Row = tuple[int, list[str]]  # a line number, and cells


def read_graph(path: Path, columns: list[str], separator: str | None) -> nx.Graph:
    """Return the file's graph, or raise ValueError rather than guess what it means."""
    # pandas unpacks and decodes, but splits nothing: it knows one comment sign and one row length.
    whole_lines = {"sep": "\0", "quoting": csv.QUOTE_NONE, "skip_blank_lines": False}
    lines = pd.read_csv(
        path, names=["line"], dtype=str, na_filter=False, **whole_lines
    ).line.tolist()
    is_csv = ".csv" in [suffix.lower() for suffix in path.suffixes[-2:]]
    rows = csv_rows(lines, columns, separator) if is_csv else snap_rows(lines, len(columns))
    edges = []
    for number, cells in rows:
        if len(cells) < len(columns) or "" in cells:
            hint = "" if is_csv else ", with spaces or tabs between them"
            raise refusal(number, cells, f"each edge needs {columns}{hint}")
        source, target, *weight = cells
        if not is_csv:
            if not (source.isdecimal() and target.isdecimal()):
                raise refusal(number, cells, "nodes must be whole numbers; for names, use .csv")
            source, target = int(source), int(target)
        try:
            edges.append((source, target, {"weight": float(*weight)} if weight else {}))
        except ValueError:
            raise refusal(number, cells, "write a weight like 1234.5") from None
    return nx.MultiGraph(edges) if "weight" in columns else nx.Graph(edges)


def snap_rows(lines: list[str], width: int) -> Iterator[Row]:
    """Yield the first `width` words of each line that is no comment."""
    for number, line in enumerate(lines, 1):
        if re.match(r"%%MatrixMarket|% *bip\b", line):
            raise refusal(
                number, [line], "rows and columns are numbered apart: name them in a .csv"
            )
        # Not str.split, which would make two nodes of 1 000 with a no-break space.
        if cells := re.findall(r'[^ \t"]+', re.split("[#%]", line)[0])[:width]:
            yield number, cells


def csv_rows(lines: list[str], columns: list[str], separator: str | None) -> Iterator[Row]:
    """Yield `columns` of each row under the header."""
    separator = separator or header_separator(lines)
    rows = split(lines, separator)
    header = next((cells for _, cells in rows if sum(map(bool, cells)) > 1), [])  # past any title
    names = [name.lower() for name in header]
    if any(names.count(column) != 1 for column in columns):
        raise ValueError(
            f"the first row must name each of {columns} once, but it is {header or lines[:1]}: "
            "remove any title, correct the row, or pass --separator"
        )
    places = [names.index(column) for column in columns]
    table = [(number, cells + [""] * (len(names) - len(cells))) for number, cells in rows]
    known = {cells[j] for _, cells in table if not any(cells[len(names) :]) for j in places[:2]}
    for number, cells in table:
        edge = [cells[j] for j in places]
        # A further cell may be a note, or the rest of Smith, J. or of the weight 1,5.
        if any(cells[len(names) :]) and ("weight" in columns or not known.issuperset(edge)):
            remedy = "it is longer than the header: name that column, or quote the split cell"
            raise refusal(number, cells, remedy)
        if cells != header:  # which files that were joined have again
            yield number, edge


def header_separator(lines: list[str]) -> str:
    """Return the commonest separator in the first line that names both ends, or else a comma."""
    header = next(
        (line for line in map(str.lower, lines) if "source" in line and "target" in line), ""
    )
    return max(",;\t|", key=header.count)


def split(lines: list[str], separator: str) -> Iterator[Row]:
    """Yield the rows that are not empty, without the spaces around their cells."""
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def refusal(number: int, cells: list[str], remedy: str) -> ValueError:
    """Return the error for a bad row."""
    return ValueError(f"cannot read line {number}, {cells}: {remedy}")


def lookalikes(G: nx.Graph) -> list[list[str]]:
    """Group names that differ only in case, spaces, a last full stop or their Unicode form."""
    plain = {
        name: "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        for name in G
        if isinstance(name, str)
    }
    return sorted(sorted(names) for names in nx.utils.groups(plain).values() if len(names) > 1)


def as_cell(node: int | str) -> str:
    """Put an apostrophe before a name that a spreadsheet would take for a formula."""
    return f"'{node}" if FORMULA.match(str(node)) else str(node)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("edges", type=Path, help="the file to read")
    parser.add_argument("-k", type=int, help="number of communities (default: estimated)")
    parser.add_argument("--alpha", type=float, help="overlap (default: estimated)")
    parser.add_argument("--beta", type=float, help="share of outliers (default: estimated)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--weighted", action="store_true", help="read edge weights")
    parser.add_argument(
        "--separator", help="of a .csv file (default: , ; | or tab, as in its header)"
    )
    args = parser.parse_args()
    given = {name: x for name in ("k", "alpha", "beta") if (x := getattr(args, name)) is not None}
    weight = ["weight"] if args.weighted else []

    try:
        G = read_graph(args.edges, ["source", "target", *weight], args.separator)
        cover = nx_neo.neo_cover(G, **given, seed=args.seed)
    except UnicodeError:
        sys.exit(f"{args.edges}: this is not UTF-8 text: save it as UTF-8")
    except DAMAGED as error:
        sys.exit(f"{args.edges}: the file is damaged, or is not what its suffix says: {error}")
    except csv.Error as error:
        sys.exit(f"{args.edges}: {error}: check its quotation marks")
    except (OSError, ValueError) as error:
        sys.exit(f"{args.edges}: {error}")

    for names in lookalikes(G):
        print(f"Warning: {names!a} are different nodes. If not, spell them alike", file=sys.stderr)
    sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, delimiter="\t", lineterminator="\n").writerows(
        map(as_cell, sorted(community)) for community in cover
    )
    print(cover, file=sys.stderr)


if __name__ == "__main__":
    main()
