"""Distinct clusters of the features, whether or not the edges know of them."""

import numpy as np

from nx_neo._core.graph import renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._vectors.valleys import valley_depths

_CUTS = 11  # places along the axis; enough to find a valley between a few modes
_DEPTH = 4  # standard errors of a clear valley, which chance does not reach at so few cuts


def divided_by_classes(cover: Memberships, rows: Floats, k: int) -> Memberships | None:
    """Divide every community by the distinct classes of `rows`, if that makes more, up to `k`.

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
    """Mark the rows past the deepest valley along the principal axis, if it is a clear one."""
    centred = rows - rows.mean(axis=0)
    position = np.round(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], 6)  # less rounding
    if not np.ptp(position):
        return np.zeros(len(rows), bool)
    ones, depths = np.ones(len(rows)), []
    cuts = np.linspace(position.min(), position.max(), _CUTS + 2)[1:-1]
    for cut in cuts:
        side = (position > cut).astype(np.int32)
        depths.append(valley_depths(side, position, ones, ones, np.zeros(1))[0])
    return np.asarray((position > cuts[np.argmax(depths)]) & (max(depths) > _DEPTH))
