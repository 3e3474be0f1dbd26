"""How communities split, begin, merge and end in a warm start. Read `warm.py` first."""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model.model import Model
from nx_neo._pipeline.default import PROTECTED
from nx_neo._pipeline.job import MIN_SIZE
from nx_neo._tree.default import typical_partition
from nx_neo._tree.evidence import saving
from nx_neo._tree.scales import parts_of

# The links between two sets, as a share of those that chance would put there if they were one
# community. Below the first value they split, and above the second they merge. In between, what
# was stays.
THIN, THICK = 0.25, 0.8


@dataclass(frozen=True, eq=False)
class Changes:
    """A backbone without isolated nodes, and the share of each node's edges that may be changed."""

    graph: Graph
    by_node: Floats
    rng: np.random.Generator
    workers: Workers

    def volume(self, cover: Memberships) -> Floats:
        """Return the total degree of each community."""
        return sum_by(cover.clusters, self.graph.degree[cover.points], cover.k)

    def amount(self, cover: Memberships) -> Floats:
        """Return how much of each community's volume may be changed."""
        return sum_by(cover.clusters, (self.by_node * self.graph.degree)[cover.points], cover.k)

    def connected(self, cover: Memberships, min_size: int) -> Memberships:
        """Make a community of each piece that has been cut off, and drop the remnants that are small."""
        if not cover.total:
            return cover
        piece, count = renumber(self.graph.pieces(cover, self.workers))
        touched = sum_by(piece, self.by_node[cover.points], count) > 0
        cut_off = touched[piece] & self.graph.strays(cover, self.workers)
        cover = cover.relabelled(
            np.where(cut_off, cover.k + piece, cover.clusters), cover.k + count
        )
        return cover.keeping(cover.sizes >= np.where(self.amount(cover) > 0, min_size, 1))


def split(changes: Changes, cover: Memberships) -> Memberships:
    """Divide each community whose parts are now thinly linked, and better than chance would make."""
    cover = changes.connected(cover, MIN_SIZE)
    inside = changes.graph.induced(cover, changes.workers)
    if not len(inside.indices):
        return cover
    owner = np.repeat(np.arange(cover.k, dtype=np.int32), cover.sizes)
    part = _partition(inside, changes)
    part, count = renumber(np.where(part < 0, owner, cover.k + part))
    parts, whole = inside.contract(part, count, changes.workers), of_groups(part, owner, count)
    volume = sum_by(whole, parts.degree, cover.k)
    between = volume - sum_by(whole, parts.loops, cover.k)
    thin = THIN * (volume - sum_by(whole, parts.degree**2, cover.k) / np.maximum(volume, 1e-9))
    divided = (between < thin) & (between + changes.amount(cover) >= thin)
    return parts_of(cover, renumber(np.where(divided[owner], cover.k + part, owner))[0])


def born(changes: Changes, model: Model, cover: Memberships) -> Memberships:
    """Return the groups that changed edges have formed outside all communities."""
    graph, member = changes.graph, cover.matrix()
    touched = changes.by_node > 0
    graph = graph.keeping(graph.by_entry(touched) & touched[graph.indices])
    graph = graph.keeping(member[graph.tails].multiply(member[graph.indices]).sum(axis=1) == 0)
    labels = _partition(graph, changes)
    groups = Memberships.from_labels(labels, int(labels.max()) + 1)
    if not groups.k:
        return groups
    links = graph.quotient(groups, changes.workers).loops
    shared = (groups.matrix().T @ member).tocoo()
    swallows = np.zeros(groups.k, bool)
    swallows[shared.row[2 * shared.data > cover.sizes[shared.col]]] = True
    new = (2 * changes.amount(groups) > links) & (links > SHARE * changes.volume(groups))
    groups = groups.keeping(new & ~swallows & (groups.sizes >= MIN_SIZE))
    newborn = np.arange(cover.k + groups.k) >= cover.k
    return groups.keeping(_lack(changes, model, cover.beside(groups), newborn)[newborn] <= 0)


SHARE = 0.25


def merged(changes: Changes, cover: Memberships) -> Memberships:
    """Unite the communities that are now linked almost as if they were one."""
    if not cover.k:
        return cover
    units, amount = changes.graph.quotient(cover, changes.workers), changes.amount(cover)
    a, b, between = units.tails, units.indices, units.edge_weight
    ours, theirs = units.loops[a] + between, units.loops[b] + between
    thick = THICK * ours * theirs / (ours + theirs)
    joined = (between > thick) & (between - amount[a] - amount[b] <= thick)
    union, count = units.keeping(joined).components()
    return cover.relabelled(union[cover.clusters], count)


def ended(changes: Changes, model: Model, cover: Memberships) -> Memberships:
    """Drop the communities that have lost both their plain border and the model's support."""
    amount = changes.amount(cover)
    lack = _lack(changes, model, cover, amount > 0)
    # A changed edge end is worth about a nat.
    return cover.keeping((lack <= 0) | (lack > amount) & (2 * amount < changes.volume(cover)))


def _lack(changes: Changes, model: Model, cover: Memberships, tested: Mask) -> Floats:
    """Return the nats that deleting each `tested` community gains, or 0 if its border is plain."""
    gain = np.zeros(cover.k)
    doubtful = np.flatnonzero(tested & (borders(changes, cover) < PROTECTED))
    if not len(doubtful):
        return gain
    model.restart(cover)
    model.refit()
    model.evaluate()
    deletions = np.column_stack([doubtful, np.full(len(doubtful), -1)]).astype(np.int32)
    gain[doubtful] = model.weigh(deletions)[:, 0]
    return gain


def borders(changes: Changes, cover: Memberships) -> Floats:
    """Return how much of each community's volume stays inside: 1 for all, and 0 for chance."""
    graph, volume = changes.graph, changes.volume(cover)
    links = graph.induced(cover, changes.workers).degree
    inside = sum_by(np.repeat(np.arange(cover.k, dtype=np.int32), cover.sizes), links, cover.k)
    chance = volume / graph.degree.sum()
    return np.asarray((inside / volume - chance) / np.maximum(1 - chance, 1e-9))


def _partition(graph: Graph, changes: Changes) -> Indices:
    """Label the nodes by their default communities, where those beat chance, or by component."""
    linked, labels = graph.degree > 0, np.full(graph.n, -1, np.int32)
    if linked.any():
        graph = graph.without_isolated()
        component, count = graph.components()
        label = typical_partition(graph, component, changes.rng, changes.workers)[1]
        real = saving(graph, label, component, changes.workers) > 0
        labels[linked] = renumber(np.where(real[component], count + label, component))[0]
    return labels
