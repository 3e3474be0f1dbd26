"""Islands are balls of rows with empty space around them. Rows on no island are strays.

A ball grows from the densest row that is left, until the next row lies beyond its fence. So each
group is judged at its own scale, and strays cannot hide behind each other.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry
from nx_neo._vectors.count import FEWEST_IN_A_GROUP, MANY, find_modes
from nx_neo._vectors.outliers import DEVIATIONS, LEAST_RATIO, fences
from nx_neo._vectors.sample import close_up, marked, originals, sample_of, squared_distances

_SAMPLE = 512  # rows are compared in pairs, in some 10 ms; those that no ball takes come next
_CHANCE = 0.01  # that evenly scattered rows leave a ball's shell empty somewhere


@dataclass(frozen=True)
class Islands:
    """Each row's island or −1, and its squared distance to the nearest island's centre.

    A `faint` island is so much thinner than those near it that it may as well be strays.
    """

    labels: Indices
    remoteness: Floats
    faint: Mask  # of each island


@dataclass(frozen=True)
class _Ball:
    center: int  # a row
    island: int  # the ball that it has become part of, or −1 for strays
    distinct: float  # how many rows it has, without copies
    large: bool
    spacing: float  # from one of them to its second neighbour
    width: float  # from one of them to any other
    radius: float
    fence: float
    isolated: bool  # from the rows of earlier balls too
    faint: bool = False


def find_islands(
    geometry: Geometry[Any], large: float, deviations: float, rng: np.random.Generator
) -> Islands:
    """Find the islands. A group of `large` rows is one even if they are few, or copies of one."""
    balls: list[_Ball] = []
    taken = np.full(len(geometry.weights), -1, np.int32)
    while len(free := marked(taken < 0)):
        first, rows = len(balls), sample_of(free, rng, _SAMPLE)
        taken[rows] = _peel(geometry, rows, len(free) / len(rows), large, deviations, balls, rng)
        if len(rows) < len(free):
            holders, _ = _holders(geometry, balls[first:])
            taken = np.where((taken < 0) & (holders >= 0), first + holders, taken)

    islands = np.array([ball.island for ball in balls], np.int32)
    islands[~_are_groups(balls, islands[taken], large)[islands]] = -1
    faint = np.array([ball.faint for ball in balls])
    labels, remoteness = islands[taken], np.zeros(len(taken))
    if len(balls) > 1:  # the fence of a sample can reach into a ball that was found later
        ashore = np.flatnonzero((islands >= 0) & ~faint)
        holders, remoteness = _holders(geometry, [balls[j] for j in ashore])
        labels = np.where(holders >= 0, islands[ashore[holders]], labels)
    return Islands(labels, remoteness, faint)


def _peel(
    geometry: Geometry[Any],
    rows: Indices,
    rate: float,
    large: float,
    deviations: float,
    balls: list[_Ball],
    rng: np.random.Generator,
) -> Indices:
    """Add the balls of a sample in which a row stands for `rate`, and return each row's, or −1."""
    first, centers = len(balls), np.array([ball.center for ball in balls], np.int32)
    table = squared_distances(close_up(geometry, np.concatenate([rows, centers])))
    distinct, of_row, copies = np.unique(
        originals(table[: len(rows), : len(rows)]), return_inverse=True, return_counts=True
    )
    table = np.sqrt(table, out=table)[distinct]
    among = table.take(distinct, axis=1)
    places = list(range(len(rows), len(rows) + first))  # of the balls' centres in the table
    spacings, dimension = _spacings(among)
    surprise = math.log(len(distinct) / _CHANCE) / dimension
    heavy = (copies > 1) & (rate * copies >= large)

    taken = np.full(len(distinct), -1, np.int32)
    for leader in np.argsort(spacings, kind="stable"):
        if taken[leader] >= 0:
            continue
        members = marked(taken < 0)
        members = members[np.argsort(among[leader, members], kind="stable")]
        closed = _closed(among[leader, members], surprise, deviations)
        members = members[: np.append(closed, True).argmax() + 1]
        averages = among[members].mean(axis=0)[members]
        center = members[averages.argmin()]
        ordered = np.sort(among[center, members])
        shell = np.append(np.delete(among[center], members), table[center, places])
        with_shell = np.append(ordered, shell.min(initial=np.inf))
        ball = _Ball(
            center=int(rows[distinct[center]]),
            island=len(balls),
            distinct=len(members) * rate,
            spacing=float(np.median(spacings[members])),
            large=rate * copies[members].sum() >= large,
            width=float(np.median(averages)),
            radius=ordered[-1],
            fence=fences(ordered, deviations)[-1],
            isolated=_closed(with_shell, surprise, deviations)[-1],
        )
        if rate > 1 and len(balls) > first and not ball.isolated:
            break  # these may be clusters that the sample holds too little of
        scattered = partial(_are_scattered, geometry, rows[distinct[members]], heavy[members], rng)
        _add(ball, balls, among[members, center], table[:, places][members], scattered)
        taken[members] = len(places)
        places.append(distinct[center])
    return taken[of_row]


def _spacings(among: Floats) -> tuple[Floats, float]:
    """Return each row's distance to its second neighbour, and the rows' intrinsic dimension."""
    if len(among) < FEWEST_IN_A_GROUP:
        return among.max(axis=1), 1
    first, second = np.sort(np.partition(among, 2, axis=1)[:, :3])[:, 1:].T
    with np.errstate(divide="ignore", invalid="ignore"):
        return second, float(np.fmax(1 / np.log(second / first).mean(), 1))


def _closed(ordered: Floats, surprise: float, deviations: float) -> Mask:
    """Tell for each distance from a row but the last, its own 0 first, if a ball can end there.

    The next must lie beyond the fence, and farther than chance explains: among evenly scattered
    rows, the one after the mth is g times as far with probability g^(−m·dimension).
    """
    radii, shells = ordered[1:-1], ordered[2:]
    closed = np.zeros(len(ordered) - 1, bool)
    closed[1:] = shells > fences(radii, deviations)
    closed[1:] &= shells > radii * np.exp(surprise / np.arange(1, len(radii) + 1))
    closed[: FEWEST_IN_A_GROUP - 1] = False
    return closed


def _are_scattered(
    geometry: Geometry[Any], rows: Indices, heavy: Mask, rng: np.random.Generator
) -> bool:
    """Tell stray rows from several wide clusters, and from a row with the weight of a cluster."""
    if heavy.any():
        return False
    return (
        len(rows) < 2 * MANY
        or not 1 < find_modes(geometry, rows, rng).max() + 1 <= len(rows) / MANY
    )


def _add(
    ball: _Ball,
    balls: list[_Ball],
    to_center: Floats,
    to_balls: Floats,
    scattered: Callable[[], bool],
) -> None:
    """Add a ball, given the distances from its rows to its centre and to those of the others.

    A thin minority around other islands is strays, or faint if it is large or only beside them.
    Any other ball takes in the islands that it holds, which are only its denser spots.
    """

    def islands(near: Mask) -> list[_Ball]:
        names = {balls[j].island for j in marked(near) if not balls[j].faint}
        return [balls[name] for name in sorted(names)]

    def is_thin(others: list[_Ball], lengths: list[float]) -> bool:
        minority = ball.distinct < sum(other.distinct for other in others)
        return minority and bool(ball.spacing > LEAST_RATIO * np.median(lengths)) and scattered()

    apart = to_balls[to_center.argmin()]
    held = islands(apart <= ball.radius)
    surrounds = (np.median(to_balls, axis=0) <= ball.width).any()
    if surrounds and is_thin(held, [b.spacing for b in held]):
        balls.append(replace(ball, faint=True, island=ball.island if ball.large else -1))
        return
    # How far each row is from each centre along the line to it, times twice `apart`.
    short = to_balls**2 + apart**2 - to_center[:, None] ** 2
    beside = islands(short.mean(axis=0) <= DEVIATIONS * short.std(axis=0))
    if is_thin(beside, [b.radius for b in beside]):
        balls.append(replace(ball, faint=True))
        return
    names, more = {b.island for b in held}, sum(b.distinct for b in held)
    balls[:] = [replace(b, island=ball.island) if b.island in names else b for b in balls]
    isolated = ball.isolated or (ball.distinct >= FEWEST_IN_A_GROUP and not beside)
    balls.append(replace(ball, distinct=ball.distinct + more, isolated=isolated))


def _are_groups(balls: list[_Ball], labels: Indices, large: float) -> Mask:
    """Mark the balls of many rows, and of the others those that are isolated and no wider."""
    sizes = np.bincount(labels[labels >= 0], minlength=len(balls))
    solid = np.array([not ball.faint for ball in balls])
    major = (sizes >= min(large, sizes[solid].max())) | [ball.distinct >= MANY for ball in balls]
    widest = max(balls[j].radius for j in marked(major & solid & (sizes > 0)))
    return np.asarray(major | [b.isolated and b.radius <= LEAST_RATIO * widest for b in balls])


def _holders(geometry: Geometry[Any], balls: list[_Ball]) -> tuple[Indices, Floats]:
    """Return the nearest of `balls` whose fence holds each row or −1, and the least distance²."""
    distances = geometry.to_points(np.array([ball.center for ball in balls], np.int32))
    reach = np.square([ball.fence for ball in balls])

    def measure(start: int, stop: int) -> tuple[Indices, Floats]:
        squared = distances.squared(start, stop)
        within = squared <= reach
        nearest = np.where(within, squared, np.inf).argmin(axis=1)
        return np.where(within.any(axis=1), nearest, -1), squared.min(axis=1)

    holders, least = zip(*geometry.workers.map(measure, distances.blocks), strict=True)
    return np.concatenate(holders), np.concatenate(least)
