"""The published tables of quality: their rows and columns, and how new scores enter them.

docs/quality.csv is the record. A score replaces only its own cell there, and the manual's tables of
losses and seeds and the README's summary are worked out from that file.
"""

import csv
import re
from statistics import fmean
from typing import TypeAlias

import common
from methods import OVERLAPPING
from timing import FAILED, LATE

Score: TypeAlias = float | str  # or why there is none
Table: TypeAlias = dict[str, dict[str, Score]]  # by row, and then by method

RECORD = common.PAGE.with_name("quality.csv")
NOT_RUN = "not run"
MEASURES = "f1", "nmi", "agreement", "spread"  # the last two compare the runs of several seeds
COLUMNS = "nx_neo", "Infomap", "Leiden", "Louvain", *OVERLAPPING, "One"

# A family is a row of the README. Each of its entries is a row of the record, with a name pattern.
FAMILIES = {
    "Facebook ego networks": {"Facebook circles": "facebook-*[0-9]"},
    "Twitter ego networks": {"Twitter lists": "twitter-*"},
    "Other social networks": {
        "email-Eu-core": "email-Eu-core",
        "Football": "football",
        "Dolphins": "dolphins",
        "Olympics": "olympics",
        "Reed College": "fb100-reed",
    },
    "Citations and countries": {
        "Cora": "cora",
        "CiteSeer": "citeseer",
        "LastFM Asia": "lastfm-asia",
        "EuroSiS": "eurosis",
    },
    "Protein complexes": {
        "Proteins, Collins": "ppi-collins",
        "Proteins, Krogan": "ppi-krogan-core",
        "Proteins, Gavin": "ppi-gavin",
    },
    "BlogCatalog and DBLP": {"BlogCatalog": "blogcatalog", "com-dblp": "com-dblp"},
    "Cells and embeddings": {"Cell types": "cells-*", "Embeddings": "embed-*"},
    "Other real graphs": {
        "Amazon photo": "topic-amazon-photo",
        "Authors and papers": "dblp-bipartite",
        "Power grid": "spatial-power-europe",
        "SymPy imports": "software-sympy",
        "Brain": "brain-structural",
        "Research groups": "layers-aucs",
        "Migration": "flow-migration",
    },
    "Nearest neighbours": {"Nearest neighbours": "knn-*"},
    "Dense and weighted": {
        "Dense, generated": "dense-*",
        "Primary school": "school-primary",
        "Newsgroups": "newsgroups",
        "Stocks": "signed-stocks",
    },
    "Planted overlap, LFR": {
        "LFR, 10% overlap": "lfr-sparse-*-on10-*",
        "LFR, 50% overlap": "lfr-sparse-*-on50-*",
        "LFR, all overlap": "lfr-everyone-*",
        "LFR, noisy": "lfr-mixed-*",
        "LFR, wide sizes": "lfr-wide",
        "LFR, weighted": "lfr-weighted",
    },
    "Other planted graphs": {
        "Planted covers": "planted-*",
        "LFR, two layers": "layers-[0-9]*",
        "LFR, no overlap": "disjoint-*",
    },
    "*Held out:* ABCD, with outliers": {"ABCD, held out": "abcd-*"},
}
GENERATED = "knn-*", "dense-*", "planted-*", "layers-[0-9]*", "disjoint-*", "abcd-*"
ROWS = {label: pattern for family in FAMILIES.values() for label, pattern in family.items()}


def counted(label: str, count: int) -> str:
    """Write a row's label, with the number of its graphs if it has several."""
    return f"{label} ({count})" if count > 1 else label


def uncounted(text: str) -> tuple[str, int]:
    """Undo `counted`."""
    match = re.fullmatch(r"(.*) \((\d+)\)", text)
    return (match[1], int(match[2])) if match else (text, 1)


def written(score: Score) -> str:
    """Write a score to three places."""
    return score if isinstance(score, str) else f"{score:z.3f}"


def best_in_bold(scores: list[Score]) -> list[str]:
    """Write a row's scores, and mark all that are best as written."""
    best = max((written(s) for s in scores if not isinstance(s, str)), default=None)
    return [f"**{cell}**" if cell == best else cell for cell in map(written, scores)]


def read(measure: str) -> Table:
    """Return the recorded scores by one measure."""
    with RECORD.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {
        label: {
            method: cell if cell in (LATE, FAILED, NOT_RUN) else float(cell)
            for method, cell in zip(header[2:], cells, strict=True)
        }
        for name, label, *cells in rows
        if name == measure
    }


def write(tables: dict[str, Table]) -> None:
    """Replace the record with a table for each measure."""
    rows = [
        [measure, label, *(written(row[method]) for method in COLUMNS)]
        for measure, table in tables.items()
        for label, row in table.items()
    ]
    with RECORD.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["Measure", "Graphs", *COLUMNS], *rows])


def merged(old: Table, new: Table) -> Table:
    """Lay new scores over old ones. Those of a row with another number of graphs are dropped."""
    texts = {uncounted(text)[0]: text for text in [*old, *new]}
    return {
        text: dict.fromkeys(COLUMNS, NOT_RUN) | old.get(text, {}) | new.get(text, {})
        for label in ROWS
        if (text := texts.get(label))
    }


def losses(row: dict[str, Score]) -> str:
    """Name the methods that are ahead of nx_neo in a row, the best first, each with its lead."""
    if isinstance(ours := row["nx_neo"], str):
        return ours
    leads = {m: score - ours for m, score in row.items() if not isinstance(score, str)}
    ahead = sorted((m for m in leads if leads[m] > 0), key=lambda m: -leads[m])
    return ", ".join(f"{method} +{leads[method]:.3f}" for method in ahead)


def by_family(table: Table) -> Table:
    """Return each family's means over graphs. A method has none if it lacks one of the rows."""
    means: Table = {}
    for family, labels in FAMILIES.items():
        if texts := [text for text in table if uncounted(text)[0] in labels]:
            counts = [uncounted(text)[1] for text in texts]
            row = means[counted(family, sum(counts))] = {}
            for method in COLUMNS:
                scores = [table[text][method] for text in texts]
                gaps = [score for score in scores if isinstance(score, str)]
                row[method] = gaps[0] if gaps else fmean(scores, counts)
    return means


def headline(row: dict[str, Score]) -> list[str]:
    """Write the scores of nx_neo, Infomap, Leiden and the best overlapping peer."""
    finished = [method for method in OVERLAPPING if not isinstance(row[method], str)]
    peer = max(finished, key=row.get, default=None)
    cells = best_in_bold([*(row[method] for method in COLUMNS[:3]), row.get(peer, NOT_RUN)])
    cells[-1] += f" ({peer})" if peer else ""
    return cells


def publish(measured: dict[str, Table]) -> None:
    """Enter new scores in the record, and renew the tables that follow from it."""
    write({measure: merged(read(measure), measured.get(measure, {})) for measure in MEASURES})
    f1, nmi, agreement, spread = map(read, MEASURES)

    rows = [[text, *headline(row)] for text, row in by_family(f1).items()]
    header = ["Graphs", *COLUMNS[:3], "Best overlapping peer"]
    common.publish_table("families", header, rows, common.README)

    rows = [
        [text, *(written(row[m]) for m in ("nx_neo", "Leiden")), losses(row), losses(nmi[text])]
        for text, row in f1.items()
    ]
    header = ["Graphs", "nx_neo's F1", "Leiden's F1", "Ahead of nx_neo by F1", "Ahead by NMI"]
    common.publish_table("losses", header, [row for row in rows if any(row[3:])])

    tables = by_family(agreement), by_family(spread)
    rows = [
        [text, *(written(table[text][m]) for table in tables for m in ("nx_neo", "Leiden"))]
        for text in tables[0]
    ]
    header = ["Graphs", "Agreement, nx_neo", "Leiden", "Spread, nx_neo", "Leiden"]
    common.publish_table("seeds", header, rows)
