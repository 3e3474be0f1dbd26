"""Merges and deletes communities, where that raises the posterior or lowers it least."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import xlogy

from nx_neo._core.memberships import pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._model import constants
from nx_neo._model._merges import fill_gains
from nx_neo._model._partners import find_partners
from nx_neo._model.edges import few_blocks
from nx_neo._model.model import Division, Model, fit_lift


def prune(model: Model, workers: Workers, forced: int = 0) -> Model:
    """Make the best changes that touch no community twice: all that gain, or `forced` many."""
    model = without_empty(model)
    most = forced or model.k - model.prior.fewest
    if most <= 0:
        return model
    division = model.divide(workers)
    partners = _partners(model, division, workers)
    changes = _changes(partners)
    gain = gains(model, division, changes, workers)
    order = np.argsort(-gain, kind="stable")[: None if forced else np.count_nonzero(gain > 0)]
    if forced:  # a change that conflicts waits for the next round, and no worse one stands in
        order = order[: 2 * forced]
    lift = fit_lift(model.edges.mark_counts, division.by_mark)
    return replace(model, lift=lift).relabelled(_targets(changes[order], partners[:, 0], most))


def absorb(model: Model, min_size: int, workers: Workers) -> Model:
    """Make the best merges of the communities below `min_size`; delete those with no partner."""
    division, small = model.divide(workers), model.memberships.sizes < min_size
    partners = _partners(model, division, workers)
    changes = _changes(partners)
    first, second = changes.T
    alone = small & (partners < 0).all(axis=1)
    changes = changes[np.where(second < 0, alone[first], small[first] | small[second])]
    order = np.argsort(-gains(model, division, changes, workers), kind="stable")
    return model.relabelled(_targets(changes[order], partners[:, 0], model.k))


def without_nested(model: Model, workers: Workers) -> Model:
    """Delete the communities that lie inside a larger one: they belong to a finer level."""
    if not model.overlap:
        return model
    cover = model.memberships
    host = _partners(model, model.divide(workers), workers)[:, 0]
    pairs, wanted = cover.pairs, pack(cover.points, host[cover.clusters])
    hosted = pairs[np.searchsorted(pairs[:-1], wanted)] == wanted
    inside = (
        np.bincount(cover.clusters[hosted], minlength=cover.k) >= constants.NESTED * cover.sizes
    )
    return model.keeping(~inside | (cover.sizes >= cover.sizes[host]))


def without_empty(model: Model) -> Model:
    """Delete the communities that are too small to hold an edge."""
    return model.keeping(model.memberships.sizes >= 2)


def gains(model: Model, division: Division, changes: Indices, workers: Workers) -> Floats:
    """Return the gain in log-posterior from merging each pair, or deleting c for a pair (c, −1)."""
    gain, mass = np.empty(len(changes)), np.append(model.mass, 0)[changes]
    blocks = _blocks(mass.sum(axis=1))
    workers.map(partial(fill_gains, model, division, changes, gain), blocks)
    # A resolution changes the price of the detail that a merge loses: where each edge end is.
    detail = -xlogy(mass, mass / np.maximum(mass.sum(axis=1, keepdims=True), 1)).sum(axis=1)
    excess = math.sqrt(model.prior.resolution) - 1
    return np.asarray(gain + constants.COMMUNITY_COST - excess * model.typical / 2 * detail)


def _blocks(work: Floats) -> list[tuple[int, int]]:
    return few_blocks(np.concatenate([[0], np.cumsum(work)]).astype(np.int64))


def _partners(model: Model, division: Division, workers: Workers) -> Indices:
    _ = model.memberships.by_cluster  # once, not in each thread
    task = partial(find_partners, model, division.shares)
    return np.concatenate(workers.map(task, _blocks(model.mass)))


def _changes(partners: Indices) -> Indices:
    """List each community with −1, and each pair of partners once."""
    own = np.arange(len(partners), dtype=np.int32)[:, None]
    pairs = np.unique(pack(np.minimum(own, partners), np.maximum(own, partners))[partners >= 0])
    deletions = np.column_stack([own, np.full_like(own, -1)])
    return np.concatenate([deletions, np.column_stack([pairs >> 32, pairs]).astype(np.int32)])


def _targets(changes: Indices, closest: Indices, most: int) -> Offsets:
    """Apply up to `most` changes in order, and return what becomes of each community.

    Of two near copies each may be needless, but not both: a deletion keeps the `closest` one.
    """
    target, needed_by = list(range(len(closest))), closest.tolist()
    touched, needed = set(), set()
    for first, second in changes.tolist():
        if first in touched or (second in touched if second >= 0 else first in needed):
            continue
        touched.add(first)
        if second >= 0:
            touched.add(second)
            target[second] = first
        else:
            needed.add(needed_by[first])
            target[first] = -1
        if not (most := most - 1):
            break
    return np.array(target, np.int64)
