"""The nodes of a page: their names, the chosen attributes, and their edges if those fit."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.text import printable
from nx_neo._explorer.content import Columns, compact
from nx_neo._plot.text import short
from nx_neo._scores.links import edges_from
from nx_neo._scores.signs import is_signed

_MOST_EDGES = 500_000
_LONGEST_VALUE = 80  # letters, which fill two lines of a tooltip


def describe_nodes(
    nodes: Sequence[Hashable],
    labels: Sequence[object] | None,
    attributes: Mapping[Hashable, Sequence[object]],
    adjacency: csr_array,
) -> tuple[Columns, list[str]]:
    """Return the table of nodes, and a sentence for each kind of detail that it leaves out.

    A node is shown by its `name`. With `labels` that is its label, and `key` is the node itself.
    """
    omitted, edges = [], edges_from(adjacency, -np.inf)
    degree = compact(np.diff(edges.indptr))
    if edges.nnz > 2 * _MOST_EDGES:
        omitted.append(f"Edges are left out, as there are over {_MOST_EDGES:,}.")
        edges = csr_array(edges.shape)
    keys = _distinct(map(printable, nodes))
    return {
        "name": keys if labels is None else _labelled(keys, labels),
        "key": [] if labels is None else keys,
        "note": [_note(attributes, row) for row in zip(*attributes.values(), strict=True)],
        "degree": degree,
        "start": compact(edges.indptr),
        "neighbour": compact(edges.indices),
        "negative": compact(edges.data < 0) if is_signed(edges) else [],
    }, omitted


def _labelled(keys: Sequence[str], labels: Sequence[object]) -> list[str]:
    """Name each node by its label, by its key if it has none, and by both if others share it."""
    texts = ["" if label is None else printable(label).strip() for label in labels]
    texts = [text or key for text, key in zip(texts, keys, strict=True)]
    uses = Counter(texts)
    return _distinct(
        text if uses[text] == 1 or text == key else f"{text} ({key})"
        for text, key in zip(texts, keys, strict=True)
    )


def _distinct(texts: Iterable[str]) -> list[str]:
    """Add a number to each repeat, so that a search can tell 1 from "1"."""
    names: dict[str, None] = {}
    repeats = Counter[str]()
    for text in texts:
        name = text
        while name in names:
            repeats[text] += 1
            name = f"{text} ({repeats[text] + 1})"
        names[name] = None
    return list(names)


def _note(attributes: Iterable[Hashable], values: Iterable[object]) -> str:
    return "\n".join(
        f"{printable(attribute)}: {short(printable(value), _LONGEST_VALUE)}"
        for attribute, value in zip(attributes, values, strict=True)
        if value is not None
    )
