"""Where the bars and ribbons of an alluvial diagram go. Heights are counted in members."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression
from scipy.sparse.csgraph import connected_components

from nx_neo._core.typing import Floats, Offsets

_GAPS = 0.25  # of the fullest column's members, in all
_WIDEST_GAP = 0.04  # of the same
_ROUNDS = 3  # of sweeps to and fro
_RESTARTS = 12  # from random orders; on 15 random sequences, they leave 2 with crossings and not 5
_RESTARTED_COLUMNS = 300  # in all restarts, so that a long sequence gets fewer
_LOOSE = 1e-3  # how firmly a bar without ribbons keeps its place, in members


def largest_streams(tracked: nx.DiGraph) -> list[int]:
    """Return the streams that have members, by falling greatest size."""
    peak = Counter[int]()
    for _, data in tracked.nodes(data=True):
        peak[data["stream"]] = max(peak[data["stream"]], data["members"])
    return [stream for stream, size in peak.most_common() if size]


@dataclass(frozen=True, eq=False)
class Flow:
    """A bar for each community shown, and a ribbon for each edge to the next cover.

    An edge that skips covers is a path instead. It has a waypoint in each of their columns, which
    is placed like a bar of size 0, so that the path runs between the bars and not across them.
    """

    nodes: list[tuple[int, int]]  # of the bars, which come before the waypoints
    time: Offsets
    stream: Offsets
    size: Floats
    ribbons: sparse.coo_array  # their widths, from the bar of the row to that of the column
    paths: list[list[int]]
    pull: sparse.coo_array  # the ribbons, and the steps of the paths

    @classmethod
    def of(cls, tracked: nx.DiGraph, streams: set[int]) -> Self:
        """Take the communities of these streams."""
        data = tracked.nodes
        nodes = sorted(v for v, own in data.items() if own["stream"] in streams and own["members"])
        rows = [(node[0], data[node]["stream"], data[node]["members"]) for node in nodes]
        bar = {node: i for i, node in enumerate(nodes)}
        ribbons, steps, paths = [], list[tuple[int, int, int]](), []
        for u, v, weight in tracked.edges(nodes, data="weight"):
            if v not in bar:
                continue
            if skipped := range(u[0] + 1, v[0]):
                paths.append([bar[u], *range(len(rows), len(rows) + len(skipped)), bar[v]])
                rows += [(t, data[v]["stream"], 0) for t in skipped]
                steps += [(a, b, weight) for a, b in pairwise(paths[-1])]
            else:
                ribbons.append((bar[u], bar[v], weight))
        time, stream, size = np.array(rows, np.int64).T
        widths, pull = _matrix(ribbons, len(rows)), _matrix(ribbons + steps, len(rows))
        return cls(nodes, time, stream, size.astype(np.float64), widths, paths, pull)

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last column."""
        return self.nodes[0][0], self.nodes[-1][0]


def _matrix(entries: list[tuple[int, int, int]], n: int) -> sparse.coo_array:
    row, column, value = np.array(entries, np.int64).reshape(-1, 3).T
    return sparse.coo_array((value.astype(np.float64), (row, column)), shape=(n, n))


def place_bars(flow: Flow) -> Floats:
    """Return the middle of each bar, from the top, so that ribbons run level and seldom cross."""
    restarts = min(_RESTARTS, _RESTARTED_COLUMNS // len(np.unique(flow.time)))
    shuffled = np.random.default_rng(0).random((restarts, len(flow.size)))
    layouts = (_sweep(flow, ties) for ties in [-flow.size, *shuffled])
    return min(layouts, key=lambda y: _tangle(flow, y))


def _sweep(flow: Flow, ties: Floats) -> Floats:
    """Move each column's bars to where their ribbons pull, to and fro. `ties` orders equals."""
    columns = [np.flatnonzero(flow.time == t) for t in np.unique(flow.time)]
    fullest = max(flow.size[bars].sum() for bars in columns)
    room = flow.size + fullest * min(_GAPS / max(map(len, columns)), _WIDEST_GAP)
    height = max(room[bars].sum() for bars in columns)
    # Families, which no ribbon joins, are kept apart, with the largest on top.
    family = connected_components(flow.pull, directed=False)[1]
    rank = np.argsort(np.argsort(-np.bincount(family, flow.size), kind="stable"))[family]
    earlier, later = flow.pull.T.tocsr(), flow.pull.tocsr()

    y = np.full(len(room), height / 2)
    for sweep, pull in enumerate([earlier, later] * _ROUNDS + [earlier + later] * 2 * _ROUNDS):
        weight = pull.sum(axis=1)
        for bars in columns[:: -1 if sweep % 2 else 1]:
            wish = np.divide(pull[bars] @ y, weight[bars], out=y[bars], where=weight[bars] > 0)
            order = np.lexsort((ties[bars], y[bars], wish.round(6), rank[bars]))
            stacked = bars[order]
            y[stacked] = _stack(wish[order], weight[stacked] + _LOOSE, room[stacked], height)
    return y


def _tangle(flow: Flow, y: Floats) -> float:
    """Add up how far the ribbons' order changes from end to end, which is 0 if none cross."""
    start, end, time = y[flow.pull.row], y[flow.pull.col], flow.time[flow.pull.row]
    shift = np.lexsort((end, start, time)).argsort() - np.lexsort((start, end, time)).argsort()
    return float(np.abs(shift) @ flow.pull.data)


def _stack(wish: Floats, weight: Floats, room: Floats, height: float) -> Floats:
    """Return the middles nearest to those wished for, in order and with no overlap."""
    packed = room.cumsum() - room / 2
    slack = isotonic_regression(wish - packed, weights=weight).x
    return np.asarray(packed + slack.clip(0, max(height - room.sum(), 0)))


def place_ribbons(flow: Flow, y: Floats) -> tuple[Floats, Floats]:
    """Return the top of each ribbon where it leaves a bar, and where it reaches the next."""
    source, target = flow.ribbons.row, flow.ribbons.col
    return _attach(flow, y, source, target), _attach(flow, y, target, source)


def _attach(flow: Flow, y: Floats, near: Offsets, far: Offsets) -> Floats:
    """Lay the ribbons side by side on their `near` bars, in the order of the `far` ones."""
    top = np.empty(len(near))
    order = np.lexsort((y[far], near))
    for ribbons in np.split(order, np.flatnonzero(np.diff(near[order])) + 1):
        width, bar = flow.ribbons.data[ribbons], near[ribbons]
        start = width.cumsum() - width
        # Ribbons that carry the same nodes may not fit side by side. Then they overlap.
        used = np.minimum(width.sum(), flow.size[bar])
        share = np.divide(start, width.sum() - width, out=start, where=start > 0)
        top[ribbons] = y[bar] - used / 2 + share * (used - width)
    return top
