"""Deletes, merges and splits communities, where that raises the objective."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from nx_neo._core.graph import of_groups
from nx_neo._core.memberships import pack, sum_by
from nx_neo._core.threads import Block, Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._louvain.level import louvain
from nx_neo._model import settings
from nx_neo._model._community_moves import fill_gains
from nx_neo._model._partners import find_partners
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation, fitted

_NO_LABELS = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Changes:
    """Changes that each replace the community `first`, and `second` unless that is −1.

    Change j makes the communities from `born[j]` to `born[j + 1]`, whose `rate` and `leak` are
    here. For splits, `labels` has the part of each member, in `by_cluster` order.
    """

    first: Indices
    second: Indices
    labels: Indices
    born: Offsets
    gain: Floats
    rate: Floats
    leak: Floats

    @classmethod
    def weighed(
        cls,
        sums: Expectation,
        first: Indices,
        second: Indices,
        parts: Offsets,
        labels: Indices,
        workers: Workers,
    ) -> Self:
        """Find each change's gain. `parts` is the number of communities that it makes."""
        born = np.concatenate([[0], np.cumsum(parts)])
        changes = cls(first, second, labels, born, np.empty(len(first)), *np.empty((2, born[-1])))
        mass = np.append(sums.model.mass, 0)
        blocks = _blocks(mass[first] + mass[second], workers)
        workers.map(partial(fill_gains, sums.model, sums, changes), blocks)
        return changes

    def applied(self, model: Model, chosen: Offsets) -> Model:
        """Make the `chosen` changes, of which no two replace the same community."""
        if not len(chosen):
            return model
        cover, parts = model.memberships, np.diff(self.born)[chosen]
        # What each community becomes; the last entry takes the seconds that are −1.
        starts = np.cumsum(parts) - parts
        target, kept = np.full(model.k + 1, -1), np.ones(model.k + 1, bool)
        for old in self.first[chosen], self.second[chosen]:
            target[old], kept[old] = np.where(parts > 0, starts, -1), False
        labels = target[cover.clusters]
        if len(self.labels):
            part = np.empty_like(self.labels)
            part[np.argsort(cover.clusters, kind="stable")] = self.labels
            labels = np.where((labels >= 0) & (part >= 0), labels + part, -1)
        new = np.repeat(self.born[chosen] - starts, parts) + np.arange(parts.sum())
        added = cover.relabelled(labels, len(new))
        return model.keeping(kept[:-1]).adding(added, self.rate[new], self.leak[new])


def prune(
    sums: Expectation,
    workers: Workers,
    least: Floats | None = None,
    *,
    spared: Mask | None = None,
    among: Mask | None = None,
    apart: Mask | None = None,
) -> tuple[Model, Floats]:
    """Merge or delete communities where that gains over their region's `least`, or at all.

    Those tried are `among` the marked, by default those that have changed since they last were.
    The `spared` are not deleted, and those `apart` not merged. Also return the new objective, as if
    the gains added up.
    """
    model = sums.model
    if among is None:
        among = abs(model.mass - model.tested) > settings.CHANGED * model.mass
    own = np.flatnonzero(among).astype(np.int32)
    if not len(own):
        return model, sums.objective
    partners = _partners(sums, own, settings.LEAST_TIE, workers)
    pairs = pack(np.minimum(own[:, None], partners), np.maximum(own[:, None], partners))
    pairs = np.unique(pairs[partners >= 0])
    first = np.concatenate([own, (pairs >> 32).astype(np.int32)])
    second = np.concatenate([np.full_like(own, -1), pairs.astype(np.int32)])
    merges, home = second >= 0, model.home[first]
    changes = Changes.weighed(sums, first, second, merges.astype(np.int64), _NO_LABELS, workers)

    allowed = changes.gain > (0 if least is None else least[home])
    if spared is not None:
        allowed &= merges | ~spared[first]
    if apart is not None:
        allowed &= ~(merges & (apart[first] | apart[second]))
    made = _compatible(changes, allowed, partners[:, 0])
    # A close call is made again next time.
    safe, tested = (
        (changes.gain < -model.network.community_cost[home])[~merges],
        model.tested.copy(),
    )
    tested[own] = model.mass[own] * safe
    gain = sum_by(home[made], changes.gain[made], model.network.regions)
    return changes.applied(replace(model, tested=tested), made), sums.objective + gain


def _compatible(changes: Changes, allowed: Mask, closest: Indices) -> Offsets:
    """List the `allowed` changes by falling gain, without those that an earlier one rules out.

    Of two near copies each may be needless, but not both: a deletion keeps its `closest` one.
    """
    order = np.flatnonzero(allowed)[np.argsort(-changes.gain[allowed], kind="stable")]
    made, gone, needed = [], set[int](), set[int]()
    pairs = zip(changes.first[order].tolist(), changes.second[order].tolist(), strict=True)
    for change, (first, second) in zip(order.tolist(), pairs, strict=True):
        if first in gone or (second in gone if second >= 0 else first in needed):
            continue
        made.append(change)
        gone.add(first)
        if second >= 0:
            gone.add(second)
        else:
            needed.add(int(closest[change]))
    return np.array(made, np.int64)


def deletion_gains(sums: Expectation, among: Mask, workers: Workers) -> Floats:
    """Return the gain from deleting each of the marked communities, and 0 for the others."""
    gains, own = np.zeros(len(among)), np.flatnonzero(among).astype(np.int32)
    if len(own):
        nothing = np.zeros(len(own), np.int64)
        changes = Changes.weighed(sums, own, np.full_like(own, -1), nothing, _NO_LABELS, workers)
        gains[own] = changes.gain
    return gains


def split(
    sums: Expectation,
    rng: np.random.Generator,
    workers: Workers,
    least: Floats | None = None,
    among: Mask | bool = True,
) -> Expectation:
    """Divide communities `among` the marked by Louvain's method, where that gains.

    With a `least` gain for each region, a split must also be at a thin place.
    """
    model, cover = sums.model, sums.model.memberships
    tried = (cover.sizes >= 2 * settings.MIN_SIZE) & among
    if not tried.any():
        return sums
    inside = model.network.graph.induced(cover.keeping(tried), workers)
    owner = np.repeat(np.flatnonzero(tried).astype(np.int32), cover.sizes[tried])
    volume = np.maximum(sum_by(owner, inside.degree, model.k), 1e-9)
    part, count = louvain(inside, 1 / volume[owner], rng, workers)
    # A part needs an edge. Those of one community are numbered from 0.
    parents = np.where(np.bincount(part) > 1, of_groups(part, owner, count), model.k)
    parts = np.bincount(parents, minlength=model.k + 1)
    rank = np.argsort(np.argsort(parents, kind="stable")) - (np.cumsum(parts) - parts)[parents]
    labels = np.full(cover.total, -1, np.int32)
    labels[np.repeat(tried, cover.sizes)] = np.where(parents < model.k, rank, -1)[part]
    first = np.flatnonzero(parts[:-1] > 1).astype(np.int32)
    changes = Changes.weighed(sums, first, np.full_like(first, -1), parts[first], labels, workers)
    made = np.flatnonzero(changes.gain > 0)
    if least is not None:
        groups = inside.contract(part, count, workers)
        owners = of_groups(part, owner, count)
        cut = sum_by(owners, groups.degree - groups.loops, model.k)
        chance = volume - sum_by(owners, groups.degree**2, model.k) / volume
        outside = sum_by(cover.clusters, model.network.graph.degree[cover.points], model.k) - volume
        # A continuum is thin too, but it falls into many parts, each more tied than the whole.
        thin = ((cut < settings.THIN * chance) & ((parts[:-1] <= 3) | (cut < outside / 2)))[first]
        made = np.flatnonzero(thin & (changes.gain > least[model.home[first]]))
    return Expectation.of(changes.applied(model, made), workers) if len(made) else sums


def reunite(sums: Expectation, workers: Workers) -> Expectation:
    """Merge all at once the fragments of a community, in the regions where that gains.

    Their leaks make the background stand in for it, and then no two gain by merging.
    """
    model, cover = sums.model, sums.model.memberships
    leaky = np.flatnonzero(model.leak > 0.5).astype(np.int32)
    partner = _partners(sums, leaky, settings.FRAGMENT_TIE, workers)[:, 1]
    if not (tied := partner >= 0).any():
        return sums
    ties = sp.coo_array((tied[tied], (leaky[tied], partner[tied])), shape=(model.k, model.k))
    count, labels = connected_components(ties, directed=False)
    united = np.bincount(labels) > 1
    unions = cover.relabelled(labels[cover.clusters], count).keeping(united)
    rival = fitted(model.keeping(~united[labels]).founding(unions), workers)
    if not (wins := rival.objective > sums.objective).any():
        return sums
    return Expectation.of(model.except_in(wins, rival.model), workers)


def without_nested(sums: Expectation, workers: Workers) -> Expectation:
    """Delete the communities that lie inside a larger one: they belong to a finer level."""
    model, cover = sums.model, sums.model.memberships
    shared = model.by_community((cover.counts > 1)[cover.points])
    tried = np.flatnonzero(shared >= settings.NESTED * cover.sizes).astype(np.int32)
    host = np.full(model.k, -1)
    host[tried] = _partners(sums, tried, 0, workers)[:, 0]
    hosted = np.isin(pack(cover.points, host[cover.clusters]), cover.pairs)
    nested = model.by_community(hosted) >= settings.NESTED * cover.sizes
    nested &= cover.sizes < cover.sizes[host]
    return fitted(model.keeping(~nested), workers) if nested.any() else sums


def _partners(sums: Expectation, wanted: Indices, least: float, workers: Workers) -> Indices:
    _ = sums.model.memberships.by_cluster  # once, not in each thread
    task = partial(find_partners, sums.model, sums, wanted, least)
    return np.concatenate(workers.map(task, _blocks(sums.model.mass[wanted], workers)))


def _blocks(work: Floats, workers: Workers) -> list[Block]:
    return workers.few_blocks(np.concatenate([[0], np.cumsum(work)]).astype(np.int64))
