"""Plain clusters of the features, whether or not the edges know of them."""

import numpy as np

from nx_neo._core.graph import renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask

_BINS = 12  # enough to show a valley between a few modes, and few enough to be well filled
_DEPTH = 4  # standard errors by which a valley lies below the peaks on both its sides


def divided_by_classes(cover: Memberships, rows: Floats, k: int) -> Memberships | None:
    """Divide every community by the plain classes of `rows`, if that makes more, and at most `k`.

    Features that the edges do not confirm give no reason to divide one community and not another,
    so they divide all or none.
    """
    label, count = _classes(rows, k)
    cell = cover.clusters.astype(np.int64) * count + label[cover.points]
    cells, total = renumber(cell)
    return Memberships(cover.indptr, cells, total) if cover.k < total <= k else None


def _classes(rows: Floats, most: int) -> tuple[Indices, int]:
    """Bisect at valleys until there are none, or over `most` classes (Tasoulis et al. 2010)."""
    label, count = np.zeros(len(rows), np.int32), 1
    pending = [np.flatnonzero(rows.any(axis=1))]
    while pending and count <= most:
        members = pending.pop()
        if len(members) > _DEPTH**2 and (beyond := _beyond_valley(rows[members])).any():
            label[members[beyond]] = count
            count += 1
            pending += [members[beyond], members[~beyond]]
    return label, count


def _beyond_valley(rows: Floats) -> Mask:
    """Mark the rows past the deepest valley along the principal axis, if it is a plain one."""
    centred = rows - rows.mean(axis=0)
    position = np.round(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], 6)  # less rounding
    counts, borders = np.histogram(position, _BINS)
    peak = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    depth = np.where(2 * counts < peak, (peak - counts) / np.sqrt(peak + counts + 1), 0)
    valley = depth.argmax()
    return np.asarray((position > borders[valley : valley + 2].mean()) & (depth[valley] > _DEPTH))
