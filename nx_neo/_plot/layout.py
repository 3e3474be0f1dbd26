"""A graph layout that gives each community a disc of its own.

The discs are packed so that linked communities are neighbours. Springs then order the nodes
inside each disc, and shared nodes go to the side that faces their other communities. The unit of
length is the room that one node needs. Only near nodes repel, so a step takes O(m + n log n).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from nx_neo._core.typing import Floats

_AREA = 1.7  # of a disc, for each node in it
_GAP = 1.6  # between two discs
_HALO = 1.12  # large discs need a wider gap to look apart
_REACH = 2.0  # of the repulsion between nodes
_STEPS = 200
_HOSTS = 12  # discs that a new one is tried against, for each of two reasons


def community_layout(
    adjacency: csr_array, membership: csr_array, aspect: float, rng: np.random.Generator
) -> Floats:
    """Return n×2 positions that suit a frame `aspect` times as wide as it is high."""
    n, k = membership.shape
    count = np.diff(membership.indptr)
    home = _homes(adjacency, membership)
    residents = csr_array((np.ones(n), (np.arange(n), home)), shape=(n, k + 1))
    member = csr_array(membership, shape=(n, k + 1), dtype=float)

    radius = np.sqrt(residents.sum(axis=0) * _AREA / np.pi)
    shared = residents.T @ member * max(adjacency.nnz / n, 1)  # a node counts as its edges do
    ties = residents.T @ adjacency @ residents + shared + shared.T
    center = _pack(radius * _HALO, csr_array(ties), aspect)

    # Where a node would rather be: mid-disc, or on the rim towards its other communities.
    others = member @ center - count[:, None] * center[home]
    room = np.where(count == 1, radius[home] - 0.3, radius[home] * _HALO + _GAP / 5)
    anchor = center[home] + _clip(others, room)
    # Outliers that joined a community are pushed from its middle instead, and end up around it.
    grip = np.select([count > 1, (count == 1) | (home == k)], [0.5, 0.1], -0.1) / np.sqrt(
        radius[home]
    )

    position: Floats = anchor + rng.normal(size=(n, 2)) * radius[home, None] / 3
    edges = adjacency.tocoo()
    degree = np.diff(adjacency.indptr).astype(float)
    stiffness = 0.5 / np.sqrt(degree[edges.row] * degree[edges.col])
    stiffness[home[edges.row] != home[edges.col]] /= 2
    for heat in np.linspace(1, 0, _STEPS):
        # A long edge pulls no harder than a short one, or it would drag its ends to the rims.
        pull = _clip(position[edges.col] - position[edges.row], 3.0) * stiffness[:, None]
        force = _sum_by(edges.row, pull, n) + grip[:, None] * (anchor - position)
        # Springs rule at first, when nodes can pass each other, and repulsion at the end.
        position += _clip(heat**2 * force + 1.5 * (1 - heat) * _repulsion(position), 0.1 + heat)
        position = center[home] + _clip(position - center[home], room)
    return position


def _homes(adjacency: csr_array, membership: csr_array) -> NDArray[np.intp]:
    """Return each node's disc: its own community that it is most densely linked to.

    Density lets a community inside another keep its nodes. An outlier joins a community that it
    has links to, or else the spare disc k.
    """
    member = membership.astype(float)
    links = adjacency @ member
    outlier = np.diff(member.indptr) == 0
    score = member + links.multiply(member) + links.multiply(outlier[:, None])
    score = csr_array(score.multiply(1 / np.maximum(member.sum(axis=0), 1)))
    score.eliminate_zeros()
    home = np.full(len(outlier), member.shape[1])
    if score.nnz:
        home = np.where(np.diff(score.indptr) > 0, score.argmax(axis=1).ravel(), home)
    return home


def _pack(radius: Floats, ties: csr_array, aspect: float) -> Floats:
    """Place discs one by one, each on the free spot nearest to those it is tied to.

    The last disc is the outliers'. It waits for the others, so as to lie on the outside.
    """
    center = np.zeros((len(radius), 2))
    angle = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    waiting = radius > 0
    urge = 1e-6 * radius  # among discs with equal ties, the larger goes first
    urge[-1] = -1 - ties.sum()
    placed = [int(np.where(waiting, urge, -np.inf).argmax())]
    waiting[placed] = False
    while waiting.any():
        urge += ties[placed[-1:]].toarray()[0]
        new = int(np.where(waiting, urge, -np.inf).argmax())
        tie = ties[[new]].toarray()[0, placed]
        # The latest discs are on the outside, and there is always room beside the rightmost.
        rightmost = np.argmax(center[placed, 0] + radius[placed])
        hosts = np.r_[
            np.argsort(tie, kind="stable")[-_HOSTS:], range(len(placed))[-_HOSTS:], rightmost
        ]
        apart = radius[placed] + radius[new] + _GAP
        spots = (center[placed][hosts, None] + apart[hosts, None, None] * ring).reshape(-1, 2)
        distance = cdist(spots, center[placed])
        cost = distance @ tie / max(tie.sum(), 1)
        cost += np.hypot(spots[:, 0] / aspect, spots[:, 1] * aspect)  # keeps the whole compact
        cost[(distance < apart - 1e-6).any(axis=1)] = np.inf
        center[new] = spots[cost.argmin()]
        placed.append(new)
        waiting[new] = False
    return center


def _repulsion(position: Floats) -> Floats:
    """Return the push on each node from those within reach."""
    i, j = KDTree(position).query_pairs(_REACH, output_type="ndarray").T
    delta = position[i] - position[j]
    distance = np.maximum(np.hypot(*delta.T), 1e-9)
    push = delta * ((1 - distance / _REACH) ** 2 / distance)[:, None]
    return _sum_by(i, push, len(position)) - _sum_by(j, push, len(position))


def _clip(vectors: Floats, length: Floats | float) -> Floats:
    """Shorten the vectors that are longer than `length`."""
    scale: Floats = np.minimum(1, length / np.maximum(np.hypot(*vectors.T), 1e-9))
    return vectors * scale[:, None]


def _sum_by(index: NDArray[np.intp], vectors: Floats, n: int) -> Floats:
    return np.column_stack([np.bincount(index, column, n) for column in vectors.T]).astype(float)
