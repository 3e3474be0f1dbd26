"""The nodes of a page: their names, attributes and edges, as far as they fit."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.text import printable
from nx_neo._explorer.content import Columns, compact
from nx_neo._plot.text import short
from nx_neo._scores.links import edges_from
from nx_neo._scores.signs import is_signed

_MOST_EDGES = 500_000
_MOST_ATTRIBUTE_LETTERS = 5_000_000
_ATTRIBUTES_A_NODE = 12
_LONGEST_TEXT = 80  # letters


def describe_nodes(
    nodes: Sequence[Hashable], attributes: Sequence[Mapping[Any, object]], adjacency: csr_array
) -> tuple[Columns, list[str]]:
    """Return the table of nodes, and a sentence for each kind of detail that it leaves out."""
    omitted, edges, notes = [], edges_from(adjacency, -np.inf), list(map(_note, attributes))
    degree = compact(np.diff(edges.indptr))
    if edges.nnz > 2 * _MOST_EDGES:
        omitted.append(f"Edges are left out, as there are over {_MOST_EDGES:,}.")
        edges = csr_array(edges.shape)
    if sum(map(len, notes)) > _MOST_ATTRIBUTE_LETTERS:
        omitted.append(
            f"Node attributes are left out, as they have over {_MOST_ATTRIBUTE_LETTERS:,} letters."
        )
        notes = []
    columns = {"start": compact(edges.indptr), "neighbour": compact(edges.indices)}
    columns["negative"] = compact(edges.data < 0) if is_signed(edges) else []
    return {"name": _distinct_names(nodes), "note": notes, "degree": degree, **columns}, omitted


def _distinct_names(nodes: Sequence[Hashable]) -> list[str]:
    """Name the nodes so that a search can tell 1 from "1"."""
    names: dict[str, None] = {}
    repeats = Counter[str]()
    for text in map(printable, nodes):
        name = text
        while name in names:
            repeats[text] += 1
            name = f"{text} ({repeats[text] + 1})"
        names[name] = None
    return list(names)


def _note(attributes: Mapping[Any, object]) -> str:
    shown = list(attributes.items())[:_ATTRIBUTES_A_NODE]
    rows = [short(printable(f"{key}: {value}"), _LONGEST_TEXT) for key, value in shown]
    more = len(attributes) - len(shown)
    return "\n".join([*rows, f"and {more:,} more attributes"] if more else rows)
