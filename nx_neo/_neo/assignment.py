"""The two-step assignment of NEO-K-Means, in memory that follows the budget and not n×k.

Pairs are ordered by price, then point, then cluster. The order is total, so the outcome does not
depend on the order in which threads deliver their prices.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Block, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Offsets
from nx_neo._neo._assignment import CostBuffer, keep_up_to, merge_pairs

_LEAST_TO_GUESS = 1000  # fewer pairs cost little to collect, and their prices are erratic


@dataclass(frozen=True)
class Prices:
    """A source of prices: `post(start, stop, buffer)` writes those of one block of points."""

    blocks: Sequence[Block]
    post: Callable[[int, int, CostBuffer], None]


def listed_prices(pairs: Memberships, prices: Floats) -> Prices:
    """Offer just the given pairs, at one price each."""
    return Prices(
        sparse_blocks(pairs.indptr),
        lambda start, stop, buffer: buffer.post_listed(
            pairs.indptr, pairs.clusters, prices, start, stop
        ),
    )


@dataclass
class Ceiling:
    """A guess, from the last selection, at a price that the next will not have to reach.

    It saves collecting pairs only to drop them. A wrong guess costs a second pass, and no more.
    """

    price: float = math.inf

    def learn(self, taken: Floats) -> None:
        """Guess the highest price `taken`, plus its distance from their third quartile."""
        if len(taken) >= _LEAST_TO_GUESS:
            rank = len(taken) * 3 // 4
            aim = 2 * taken.max() - np.partition(taken, rank)[rank]
            self.price = math.nextafter(aim, math.inf)


class TopK:
    """Each point's cheapest pair, and the `room` cheapest of the other pairs below `ceiling`."""

    def __init__(self, n: int, room: int, ceiling: float = math.inf) -> None:
        self.first_prices = np.full(n, np.inf)
        self.first_clusters = np.full(n, -1, np.int32)
        self.limit = (ceiling if room else -math.inf, 0)
        self._room = room
        self._prices: list[Floats] = []
        self._pairs: list[Offsets] = []
        self.held = 0
        self._lock = threading.Lock()

    def absorb(self, prices: Floats, pairs: Offsets) -> None:
        """Take more pairs. Past twice the room, drop the costlier ones and lower the limit."""
        with self._lock:
            self._prices.append(prices)
            self._pairs.append(pairs)
            self.held += len(pairs)
            if self.held > 2 * self._room:
                prices, pairs = self.others()
                self.limit = _last_of_cheapest(prices, pairs, self._room)
                prices, pairs = keep_up_to(prices, pairs, *self.limit, self._room)
                self._prices, self._pairs, self.held = [prices], [pairs], self._room

    def pass_over(self, covered: int) -> None:
        """Make the first pairs of all but the `covered` cheapest points compete as others."""
        prices, clusters = self.first_prices, self.first_clusters
        if covered >= len(prices):
            return
        cut = np.partition(prices, covered)[covered]
        costly = np.flatnonzero(prices >= cut)
        room = covered - (len(prices) - len(costly))
        costly = costly[clusters[costly] >= 0]
        passed = np.delete(costly, np.flatnonzero(prices[costly] == cut)[:room])
        self.absorb(prices[passed], pack(passed, clusters[passed]))
        clusters[passed] = -1

    def others(self) -> tuple[Floats, Offsets]:
        """Return prices and pairs that include the cheapest others."""
        return np.concatenate(self._prices), np.concatenate(self._pairs)


def select(
    source: Prices, budget: Budget, workers: Workers, ceiling: Ceiling | None = None
) -> Memberships:
    """Cover the cheapest points, then spend the rest of the budget on the cheapest pairs.

    The result keeps the budget if `source` offers enough pairs, and holds them all if not.
    """
    spare, ceiling = budget.total - budget.covered, ceiling or Ceiling()
    top_k = _collect(source, TopK(budget.n, spare, ceiling.price), workers)
    if top_k.held < spare and ceiling.price < math.inf:
        top_k = _collect(source, TopK(budget.n, spare), workers)
    top_k.pass_over(budget.covered)
    prices, pairs = top_k.others()
    if len(pairs) > spare:
        prices, pairs = keep_up_to(prices, pairs, *_last_of_cheapest(prices, pairs, spare), spare)
    ceiling.learn(prices)

    chosen = Memberships(*merge_pairs(top_k.first_clusters, np.sort(pairs)), budget.k)
    if chosen.sizes.all():
        return chosen
    covered = np.flatnonzero(top_k.first_clusters >= 0)
    prices = np.concatenate([top_k.first_prices[covered], prices])
    pairs = np.concatenate([pack(covered, top_k.first_clusters[covered]), pairs])
    return Memberships.from_pairs(_refilled(prices, pairs, chosen), budget.n, budget.k)


def _collect(source: Prices, top_k: TopK, workers: Workers) -> TopK:
    def post(start: int, stop: int) -> None:
        buffer = CostBuffer(top_k)
        source.post(start, stop, buffer)
        buffer.flush()

    workers.map(post, source.blocks)
    return top_k


def _last_of_cheapest(prices: Floats, pairs: Offsets, count: int) -> tuple[float, int]:
    """Return the price and the pair that come `count`-th in the order."""
    if count == 0:
        return -math.inf, -1
    price = np.partition(prices, count - 1)[count - 1]
    rank = count - 1 - np.count_nonzero(prices < price)
    return float(price), int(np.partition(pairs[prices == price], rank)[rank])


def _refilled(prices: Floats, pairs: Offsets, chosen: Memberships) -> Offsets:
    """Move the costliest pairs that can be spared to the empty clusters.

    The points stay the same, so both budgets hold.
    """
    pairs = pairs[np.lexsort((pairs, prices))]
    _, cheapest_of_cluster = np.unique(pairs.astype(np.int32), return_index=True)
    spared = np.delete(np.arange(len(pairs)), cheapest_of_cluster)[::-1]
    empty = np.flatnonzero(chosen.sizes == 0)[: len(spared)]
    moved = spared[: len(empty)]
    pairs[moved] = pack(pairs[moved] >> 32, empty)
    return pairs
