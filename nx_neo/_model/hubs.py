"""Hubs that are linked to every member of a community.

The background expects a hub to be linked to nearly everyone, so the likelihood says little about
which communities it is in, or whether it alone holds one together.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._model import constants
from nx_neo._model.edges import Edges
from nx_neo._model.splits import all_but_least, induced


def linked_to_all(graph: Graph, cover: Memberships) -> Memberships:
    """Pair each hub with the communities of which it is linked to every other member.

    It must have more links than they have on average: anyone is linked to a few greater hubs.
    """
    lengths = np.diff(graph.indptr)
    hubs = np.flatnonzero(lengths > constants.HUB_DEGREE * lengths.mean())
    rows, members = graph.matrix()[hubs].astype(bool), cover.matrix()
    itself = sp.diags_array(1.0 * (graph.loops[hubs] == 0)) @ members[hubs]
    links = (rows @ members + itself).tocoo()
    greater = lengths[hubs[links.row]] * links.data > (lengths @ members)[links.col]
    full = greater & (links.data == cover.sizes[links.col])
    return Memberships.from_pairs(pack(hubs[links.row[full]], links.col[full]), cover.n, cover.k)


def split_at_hubs(
    graph: Graph, edges: Edges, cover: Memberships, min_size: int, workers: Workers
) -> Indices:
    """Return a label for each pair, and new ones for the groups that only such hubs hold."""
    hubs, labels = linked_to_all(graph, cover), cover.clusters.copy()
    others = np.flatnonzero((hubs.sizes > 0)[labels] & ~hubs.among(cover))
    if not len(others):
        return labels
    points = edges.position[cover.points[others]]
    order = np.lexsort((points, labels[others]))
    others = others[order]
    inside = induced(edges, points[order], np.bincount(renumber(labels[others])[0]), workers)
    count, group = connected_components(inside.matrix(), directed=False)
    parents = np.empty(count, np.int32)
    parents[group] = labels[others]
    sizes = np.bincount(group)
    leaving = all_but_least(parents, -sizes, sizes >= max(min_size - 1, 2))
    names = parents.copy()
    names[leaving] = cover.k + np.arange(len(leaving))
    labels[others] = names[group]
    return labels
