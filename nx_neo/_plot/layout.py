"""A graph layout that gives each community a disc of its own.

The discs are packed so that linked communities are neighbours. Springs then order the nodes
inside each disc, and shared nodes go to the side that faces their other communities. The unit of
length is the room that one node needs. Only near nodes repel, so a step takes O(m + n).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats
from nx_neo._plot._springs import Springs
from nx_neo._plot.edges import thin
from nx_neo._plot.packing import pack
from nx_neo._scores.links import inner_degree

_AREA = 1.7  # of a disc, for each node in it
_GAP = 1.6  # between two discs
_HALO = 1.12  # large discs need a wider gap to look apart


def place_nodes(
    adjacency: csr_array, membership: csr_array, aspect: float, rng: np.random.Generator
) -> Floats:
    """Return n×2 positions that suit a frame `aspect` times as wide as it is high.

    Every edge pulls, so `adjacency` must hold no negative one.
    """
    n, k = membership.shape
    count = np.diff(membership.indptr)
    home = _homes(adjacency, membership)
    member = csr_array(membership, shape=(n, k + 1), dtype=float)
    radius = np.sqrt(np.bincount(home, minlength=k + 1) * _AREA / np.pi)
    # Outliers without a way to any community get a band, since a disc would pass for one more.
    stray = (home == k) & (home < k).any()
    radius[k] *= not stray.any()
    center = _place_discs(adjacency, member, home, radius, aspect)
    band = _band(center[radius > 0], radius[radius > 0], int(stray.sum()))
    radius[k] = radius[k] or 1

    # A node's anchor is the middle of its disc, or if it is shared the rim that faces its other
    # communities. The rim has little room, so its pull falls with the share of shared nodes.
    others = member @ center - count[:, None] * center[home]
    outward = (count > 1) * (1 - np.bincount(home, count > 1)[home] / np.bincount(home)[home])
    outward = np.minimum(1.5 * outward, 1)
    inner, outer = radius[home] - 0.3, radius[home] * _HALO + _GAP / 5
    room = np.where(count == 1, inner, outer)
    anchor = center[home] + _clip(others, room * outward)
    if stray.any():
        order = reverse_cuthill_mckee(adjacency[stray][:, stray], symmetric_mode=True)
        along = np.linspace(0, 1, len(order) + 2)[1:-1][np.argsort(order)]
        shares = np.column_stack([along, rng.random(len(order))])
        anchor[stray] = band[0] + shares * (band[1] - band[0])
    # Outliers that joined a community are pushed from its middle instead, and end up around it.
    grip = np.where((count > 0) | (home == k), 0.1 + 0.4 * outward, -0.1) / np.sqrt(radius[home])

    position: Floats = anchor + rng.normal(size=(n, 2)) * radius[home, None] / 3
    edges = thin(adjacency).tocoo()
    degree = np.bincount(edges.row, minlength=n)
    stiffness = 0.5 / np.sqrt(degree[edges.row]) / np.sqrt(degree[edges.col])
    # Edges that leave a disc are weakened where they are many, or they would crowd its rim.
    leaves = home[edges.row] != home[edges.col]
    leaving = np.bincount(home[edges.row], leaves) / np.maximum(np.bincount(home[edges.row]), 1)
    stiffness[leaves] *= (1 - 0.9 * leaving[home[edges.row[leaves]]]) / 2
    room[stray] = np.inf  # the band holds them instead
    starts, ends = np.r_[0, degree.cumsum()].astype(np.int64), edges.col.astype(np.int32)
    springs = Springs(starts, ends, stiffness, anchor, grip, center[home], room)
    strays = np.flatnonzero(stray)
    # The more nodes, the less can be seen of where exactly each one lies.
    for heat in np.linspace(1, 0, np.clip(400_000 // n, 25, 200)).tolist():
        springs.step(position, heat)
        if len(strays):
            position[strays] = np.clip(position[strays], *band)
    return position


def _band(center: Floats, radius: Floats, count: int) -> Floats:
    """Return two corners of a strip below the discs, with loose room for `count` nodes."""
    left, bottom = (center - radius[:, None]).min(axis=0)
    right, area = (center[:, 0] + radius).max(), 2 * _AREA * count
    width = max(right - left, np.sqrt(3 * area))
    middle, top = (left + right) / 2, bottom - 2 * _GAP
    return np.array([(middle - width / 2, top - area / width), (middle + width / 2, top)])


def _homes(adjacency: csr_array, membership: csr_array) -> NDArray[np.intp]:
    """Return each node's disc: its own community that it is most densely linked to.

    Density lets a community inside another keep its nodes. An outlier joins a disc that it has
    a path to, or else the spare disc k.
    """
    inside = inner_degree(adjacency, membership)
    pairs = Memberships.from_matrix(inside)
    own = pairs.labels((1 + inside.data) * (1 / pairs.sizes[pairs.clusters]))
    home = Graph.from_matrix(adjacency.astype(float, copy=False)).nearest(own, pairs.k)
    return np.where(home < 0, pairs.k, home).astype(np.intp)


def _place_discs(
    adjacency: csr_array, member: csr_array, home: NDArray[np.intp], radius: Floats, aspect: float
) -> Floats:
    """Pack the discs that have residents, and put each other community amid its members."""
    n, spare = len(home), len(radius) - 1
    # The spare disc has no ties, so that it is placed last, on the outside.
    residents = csr_array(((home != spare) * 1.0, (np.arange(n), home)), shape=member.shape)
    shared = residents.T @ member * max(adjacency.nnz / n, 1)  # a node counts as its edges do
    ties = csr_array(residents.T @ adjacency @ residents + shared + shared.T)
    used = np.flatnonzero(radius)
    center = np.zeros((len(radius), 2))
    center[used] = pack(radius[used] * _HALO + _GAP / 2, ties[used][:, used], aspect)[0]
    amid = member.T @ center[home] / np.maximum(member.sum(axis=0), 1)[:, None]
    return np.where(radius[:, None] > 0, center, amid)


def _clip(vectors: Floats, length: Floats) -> Floats:
    """Shorten the vectors that are longer than `length`."""
    scale: Floats = np.minimum(1, length / np.maximum(np.hypot(*vectors.T), 1e-9))
    return vectors * scale[:, None]
