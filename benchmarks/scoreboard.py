"""The published tables of quality: their rows and columns, and how new scores enter them.

docs/quality.csv is the record. A score replaces only its own cell there, and the manual's list of
losses and the README's summary are worked out from that file.
"""

import csv
import re
from statistics import fmean
from typing import TypeAlias

import common

Score: TypeAlias = float | str  # or why there is none
Table: TypeAlias = dict[str, dict[str, Score]]  # by row, and then by method

RECORD = common.PAGE.with_name("quality.csv")
LATE, FAILED, NOT_RUN = "–", "error", "not run"
OVERLAPPING = "LFM", "lpanni", "egonet_splitter", "coach", "highway"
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
    "*Held out:* planted overlap": {
        "Held out: planted covers": "planted-*",
        "Held out: LFR, two layers": "layers-*",
    },
    "Planted, noisy, no overlap": {
        "LFR, no overlap": "disjoint-*",
        "ABCD, outliers": "abcd-*",
    },
}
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


def summary(table: Table) -> list[list[str]]:
    """Return each family's means over graphs. A method has none if it lacks one of the rows."""
    lines = []
    for family, labels in FAMILIES.items():
        texts = [text for text in table if uncounted(text)[0] in labels]
        if not texts:
            continue
        counts, means = [uncounted(text)[1] for text in texts], {}
        for method in COLUMNS:
            scores = [table[text][method] for text in texts]
            gaps = [score for score in scores if isinstance(score, str)]
            means[method] = gaps[0] if gaps else fmean(scores, counts)
        finished = [method for method in OVERLAPPING if not isinstance(means[method], str)]
        peer = max(finished, key=means.get, default=None)
        cells = best_in_bold([*(means[m] for m in COLUMNS[:3]), means.get(peer, NOT_RUN)])
        cells[-1] += f" ({peer})" if peer else ""
        lines.append([counted(family, sum(counts)), *cells])
    return lines


def publish(measured: dict[str, Table]) -> None:
    """Enter the tables `f1` and `nmi` in the record, and renew what follows from them."""
    write({measure: merged(read(measure), new) for measure, new in measured.items()})
    f1, nmi = read("f1"), read("nmi")
    rows = [[text, losses(f1[text]), losses(nmi[text])] for text in f1]
    header = ["Graphs", "Ahead by F1", "Ahead by NMI"]
    common.publish_table("losses", header, [row for row in rows if any(row[1:])])
    header = ["Graphs", *COLUMNS[:3], "Best overlapping peer"]
    common.publish_table("families", header, summary(f1), common.README)
