"""The two-step assignment of NEO-K-Means, in memory that follows the budget and not n×k.

Pairs are ordered by price, then point, then cluster. The order is total, so the outcome does not
depend on the order in which threads deliver their prices.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nx_neo._engine._selection import Sheet, keep_up_to
from nx_neo._engine.budget import Budget
from nx_neo._engine.memberships import Memberships, pack
from nx_neo._engine.threads import Block, Workers, sparse_blocks
from nx_neo._typing import Floats, Offsets


@dataclass(frozen=True)
class Prices:
    """A source of prices: `post(start, stop, sheet)` writes those of one block of points."""

    blocks: Sequence[Block]
    post: Callable[[int, int, Sheet], None]


def listed_prices(pairs: Memberships, prices: Floats) -> Prices:
    """Offer just the given pairs, at one price each."""
    return Prices(
        sparse_blocks(pairs.indptr),
        lambda start, stop, sheet: sheet.post_listed(
            pairs.indptr, pairs.clusters, prices, start, stop
        ),
    )


class Shortlist:
    """Each point's cheapest pair, and the `room` cheapest of all the other pairs."""

    def __init__(self, n: int, room: int) -> None:
        self.first_prices = np.full(n, np.inf)
        self.first_clusters = np.full(n, -1, np.int32)
        self.limit = (math.inf if room else -math.inf, 0)
        self._room = room
        self._prices: list[Floats] = []
        self._pairs: list[Offsets] = []
        self._held = 0
        self._lock = threading.Lock()

    def absorb(self, prices: Floats, pairs: Offsets) -> None:
        """Take more pairs. Past twice the room, drop the dearer ones and lower the limit."""
        with self._lock:
            self._prices.append(prices)
            self._pairs.append(pairs)
            self._held += len(pairs)
            if self._held > 2 * self._room:
                prices, pairs = self.others()
                self.limit = _last_of_cheapest(prices, pairs, self._room)
                prices, pairs = keep_up_to(prices, pairs, *self.limit, self._room)
                self._prices, self._pairs, self._held = [prices], [pairs], self._room

    def firsts(self) -> tuple[Floats, Offsets]:
        """Return the price and the pair of each point that was offered any."""
        points = np.flatnonzero(self.first_clusters >= 0)
        return self.first_prices[points], pack(points, self.first_clusters[points])

    def others(self) -> tuple[Floats, Offsets]:
        """Return prices and pairs that include the cheapest others."""
        return np.concatenate(self._prices), np.concatenate(self._pairs)


def select(source: Prices, budget: Budget, workers: Workers) -> Memberships:
    """Cover the cheapest points, then spend the rest of the budget on the cheapest pairs.

    The result keeps the budget if `source` offers enough pairs, and holds them all if not.
    """
    prices, pairs = choose(source, budget, workers)
    chosen = Memberships.from_pairs(pairs, budget.n, budget.k)
    if chosen.sizes.all():
        return chosen
    return Memberships.from_pairs(_refilled(prices, pairs, chosen), budget.n, budget.k)


def choose(source: Prices, budget: Budget, workers: Workers) -> tuple[Floats, Offsets]:
    """Return the prices and pairs that the two steps take, in no order and without repair."""
    spare = budget.total - budget.covered
    shortlist = Shortlist(budget.n, spare)

    def post(start: int, stop: int) -> None:
        sheet = Sheet(shortlist)
        source.post(start, stop, sheet)
        sheet.flush()

    workers.map(post, source.blocks)

    first_prices, first_pairs = shortlist.firsts()
    other_prices, other_pairs = shortlist.others()
    if len(first_pairs) > budget.covered:
        price, pair = _last_of_cheapest(first_prices, first_pairs, budget.covered)
        passed = (first_prices > price) | ((first_prices == price) & (first_pairs > pair))
        other_prices = np.concatenate([other_prices, first_prices[passed]])
        other_pairs = np.concatenate([other_pairs, first_pairs[passed]])
        first_prices, first_pairs = first_prices[~passed], first_pairs[~passed]
    if len(other_pairs) > spare:
        last = _last_of_cheapest(other_prices, other_pairs, spare)
        other_prices, other_pairs = keep_up_to(other_prices, other_pairs, *last, spare)
    return np.concatenate([first_prices, other_prices]), np.concatenate([first_pairs, other_pairs])


def _last_of_cheapest(prices: Floats, pairs: Offsets, count: int) -> tuple[float, int]:
    """Return the price and the pair that come `count`-th in the order."""
    if count == 0:
        return -math.inf, -1
    price = np.partition(prices, count - 1)[count - 1]
    rank = count - 1 - np.count_nonzero(prices < price)
    return float(price), int(np.partition(pairs[prices == price], rank)[rank])


def _refilled(prices: Floats, pairs: Offsets, chosen: Memberships) -> Offsets:
    """Move the dearest pairs that can be spared to the empty clusters.

    The points stay the same, so both budgets hold.
    """
    pairs = pairs[np.lexsort((pairs, prices))]
    _, cheapest_of_cluster = np.unique(pairs.astype(np.int32), return_index=True)
    spared = np.delete(np.arange(len(pairs)), cheapest_of_cluster)[::-1]
    empty = np.flatnonzero(chosen.sizes == 0)[: len(spared)]
    moved = spared[: len(empty)]
    pairs[moved] = pack(pairs[moved] >> 32, empty)
    return pairs
