"""Deletes and merges communities, where that raises the objective."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from nx_neo._core.memberships import distinct, pack, sum_by
from nx_neo._core.threads import Block, Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._model import settings
from nx_neo._model._community_moves import fill_gains
from nx_neo._model._partners import compatible, find_partners
from nx_neo._model.bottlenecks import bordered_outliers
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation, fitted, refit


@dataclass(frozen=True, eq=False)
class Changes:
    """Merges of the communities `first` and `second`, or deletions where the second is −1.

    Each has its `gain`, and a merge the `rate` and `leak` of the union.
    """

    first: Indices
    second: Indices
    gain: Floats
    rate: Floats
    leak: Floats

    @classmethod
    def weighed(cls, sums: Expectation, first: Indices, second: Indices, workers: Workers) -> Self:
        """Find each change's gain."""
        changes, mass = (
            cls(first, second, *np.empty((3, len(first)))),
            np.append(sums.model.mass, 0),
        )
        blocks = _blocks(mass[first] + mass[second], workers)
        workers.map(partial(fill_gains, sums.model, sums, changes), blocks)
        return changes

    def applied(self, model: Model, chosen: Offsets) -> Model:
        """Make the `chosen` changes, of which no two touch the same community."""
        if not len(chosen):
            return model
        cover, merges = model.memberships, chosen[self.second[chosen] >= 0]
        union, kept = np.full(model.k, -1), np.ones(model.k, bool)
        union[self.first[merges]] = union[self.second[merges]] = np.arange(len(merges))
        kept[self.first[chosen]] = kept[self.second[merges]] = False
        unions = cover.relabelled(union[cover.clusters], len(merges))
        return model.keeping(kept).adding(unions, self.rate[merges], self.leak[merges])


def prune(
    sums: Expectation,
    workers: Workers,
    least: Floats | None = None,
    *,
    deleting: bool = True,
    among: Mask | None = None,
    apart: Mask | None = None,
) -> tuple[Model, Floats]:
    """Merge or delete communities where that gains over their region's `least`, or at all.

    Those tried are `among` the marked, by default those that have changed since they last were.
    Those `apart` are not merged. Also return the new objective, as if the gains added up.
    """
    model = sums.model
    if among is None:
        among = abs(model.mass - model.tested) > settings.CHANGED * model.mass
    own = np.flatnonzero(among).astype(np.int32)
    if not len(own):
        return model, sums.objective
    partners = _partners(sums, own, settings.LEAST_TIE, workers)
    pairs = pack(np.minimum(own[:, None], partners), np.maximum(own[:, None], partners))
    pairs = distinct(pairs[partners >= 0])
    first = np.concatenate([own, (pairs >> 32).astype(np.int32)])
    second = np.concatenate([np.full_like(own, -1), pairs.astype(np.int32)])
    merges, home = second >= 0, model.home[first]
    changes = Changes.weighed(sums, first, second, workers)

    allowed = (changes.gain > (0 if least is None else least[home])) & (merges | deleting)
    if apart is not None:
        allowed &= ~(merges & (apart[first] | apart[second]))
    by_gain = np.flatnonzero(allowed)[np.argsort(-changes.gain[allowed], kind="stable")]
    made = compatible(changes, by_gain, partners, model.k)
    # A close call is made again next time, and so is a merge that another has ruled out.
    tested = model.tested.copy()
    tested[own] = model.mass[own] * (changes.gain < -model.network.community_cost[home])[~merges]
    tested[first[allowed]] = tested[second[allowed & merges]] = 0
    gain = sum_by(home[made], changes.gain[made], model.network.regions)
    return changes.applied(replace(model, tested=tested), made), sums.objective + gain


def deletion_gains(sums: Expectation, among: Mask, workers: Workers) -> Floats:
    """Return the gain from deleting each of the marked communities, and 0 for the others."""
    gains, own = np.zeros(len(among)), np.flatnonzero(among).astype(np.int32)
    if len(own):
        gains[own] = Changes.weighed(sums, own, np.full_like(own, -1), workers).gain
    return gains


def reunite(sums: Expectation, workers: Workers) -> Expectation:
    """Make one community of each group that the background stands in for, where that gains.

    Its nodes are then outliers, or in fragments that mostly leak, of which no two gain by merging.
    """
    model, cover = sums.model, sums.model.memberships
    groups = bordered_outliers(model.network, cover.keeping(model.leak < 0.5), workers)
    if groups.k:  # it can stand in only for one that makes much of it
        background = model.network.volume - model.over_communities(sums.inner)
        share = (model.network.degree / np.maximum(background, 1)[model.network.region])[
            groups.points
        ]
        groups = groups.keeping(sum_by(groups.clusters, share, groups.k) > settings.LEFT_OUT)
    if not groups.k:
        return sums
    fragments = 2 * model.by_community(groups.counts[cover.points]) > cover.sizes
    rival = fitted(refit(model.keeping(~fragments).founding(groups), workers), workers)
    # Against outliers the objective is nearly a tie, and a plain border decides it.
    left_out = model.network.by_region(groups.counts * np.where(cover.counts, -1, 1)) > 0
    wins = left_out | (rival.objective > sums.objective)
    return Expectation.of(model.except_in(wins, rival.model), workers) if wins.any() else sums


def without_nested(sums: Expectation, workers: Workers) -> Expectation:
    """Delete the communities that lie inside a larger one: they belong to a finer level."""
    model, cover = sums.model, sums.model.memberships
    tried = np.flatnonzero(model.census.shared >= settings.NESTED * cover.sizes).astype(np.int32)
    host = np.full(model.k, -1)
    host[tried] = _partners(sums, tried, 0, workers)[:, 0]
    hosted = cover.holds(cover.points, host[cover.clusters])
    nested = model.by_community(hosted) >= settings.NESTED * cover.sizes
    nested &= cover.sizes < cover.sizes[host]
    return fitted(model.keeping(~nested), workers) if nested.any() else sums


def _partners(sums: Expectation, wanted: Indices, least: float, workers: Workers) -> Indices:
    _ = sums.model.memberships.by_cluster  # once, not in each thread
    task = partial(find_partners, sums.model, sums, wanted, least)
    return np.concatenate(workers.map(task, _blocks(sums.model.mass[wanted], workers)))


def _blocks(work: Floats, workers: Workers) -> list[Block]:
    return workers.few_blocks(np.concatenate([[0], np.cumsum(work)]).astype(np.int64))
