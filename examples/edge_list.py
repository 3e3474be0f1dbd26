"""Read an undirected edge list, and write one community a line, with tabs between its nodes.

A .csv file has a header with the columns source and target, and any text as node names.
Any other file is SNAP text: two whole numbers a line, and comments after #.
Either is UTF-8, and may be gzipped (.gz). Needs pandas.

Further columns are ignored, and a repeated edge counts once. With --weighted, the column weight
(in SNAP text, the third) is read, and the weights of a repeated edge add up.
"""

import argparse
import csv
import sys
import zlib
from pathlib import Path

import networkx as nx
import pandas as pd

import nx_neo


def read_edges(path: Path, columns: list[str], separator: str) -> pd.DataFrame:
    """Return `columns` of the file, or raise ValueError rather than guess what it means."""
    # All as text, so that the nodes "NA" and "007" stay what they are.
    as_text = {"header": None, "dtype": str, "na_filter": False, "skipinitialspace": True}
    is_csv = path.name.lower().removesuffix(".gz").endswith(".csv")
    layout = {"sep": separator} if is_csv else {"sep": r"\s+", "comment": "#"}
    table = pd.read_csv(path, **as_text, **layout).apply(lambda column: column.str.strip())
    table = table[(table != "").any(axis=1)]

    if is_csv:
        header, table = table.head(1).to_numpy().ravel().tolist(), table[1:]
        names = [name.lower() for name in header]
        if any(names.count(column) != 1 for column in columns):
            raise ValueError(
                f"the first row must name each of {columns} once, but it is {header}: "
                "correct it, or pass --separator if that is not a comma"
            )
        edges = table.set_axis(names, axis=1)[columns]
    else:
        edges = table.reindex(columns=range(len(columns)), fill_value="").set_axis(columns, axis=1)

    hint = "" if is_csv else ", with spaces or tabs between them"
    refuse(edges, (edges == "").any(axis=1), f"each edge needs {columns}{hint}")
    if not is_csv:
        numbered = edges.source.str.isdecimal() & edges.target.str.isdecimal()
        refuse(edges, ~numbered, "nodes must be whole numbers; for names, use a .csv file")
        edges = edges.assign(source=edges.source.map(int), target=edges.target.map(int))
    if "weight" in columns:
        weights = pd.to_numeric(edges.weight, errors="coerce")
        refuse(edges, weights.isna(), "write a weight like 1234.5")
        edges = edges.assign(weight=weights)
    return edges


def refuse(edges: pd.DataFrame, bad: pd.Series, remedy: str) -> None:
    """Raise ValueError for the first bad row, if there is one."""
    if bad.any():
        raise ValueError(f"cannot read the row {edges[bad].iloc[0].tolist()}: {remedy}")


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
    parser.add_argument("--separator", default=",", help="of a .csv file (default: a comma)")
    args = parser.parse_args()
    given = {name: x for name in ("k", "alpha", "beta") if (x := getattr(args, name)) is not None}
    weight = ["weight"] if args.weighted else []

    try:
        edges = read_edges(args.edges, ["source", "target", *weight], args.separator)
        kind = nx.MultiGraph if args.weighted else nx.Graph
        G = nx.from_pandas_edgelist(edges, edge_attr=weight or None, create_using=kind)
        cover = nx_neo.neo_cover(G, **given, seed=args.seed)
    except UnicodeError:
        sys.exit(f"{args.edges}: this is not UTF-8 text: save it as UTF-8")
    except pd.errors.ParserError as error:
        sys.exit(f"{args.edges}: {str(error).strip()}: remove any title, and check --separator")
    except (EOFError, OSError, ValueError, zlib.error) as error:
        sys.exit(f"{args.edges}: {error}")

    sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, delimiter="\t", lineterminator="\n").writerows(
        map(sorted, cover.communities)
    )
    print(cover, file=sys.stderr)


if __name__ == "__main__":
    main()
