"""How communities split, begin, merge and end in a warm start."""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import MIN_SIZE, Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model.model import Model
from nx_neo._search.component import PROTECTED
from nx_neo._tree.default import typical_partition
from nx_neo._tree.evidence import saving
from nx_neo._tree.measures import assortativity
from nx_neo._tree.scales import parts_of

# The links between sets, as a share of those that chance would put there if they were one
# community. They split below the first value, and merge above the second. Dense blocks that can
# just be told apart measure 0.73.
THIN, THICK = 0.25, 0.8
# A node with less than this part of its even share of its edges is not held by a community.
FEW = 0.25


@dataclass(frozen=True, eq=False)
class Changes:
    """A backbone without isolated nodes, each node's change, and a model of it to work with."""

    graph: Graph
    by_node: Floats
    model: Model
    rng: np.random.Generator
    workers: Workers

    def volume(self, cover: Memberships) -> Floats:
        """Return the total degree of each community."""
        return cover.sums(self.graph.degree)

    def amount(self, cover: Memberships) -> Floats:
        """Return how much of each community's volume may have changed."""
        return cover.sums(self.by_node * self.graph.degree)

    def assortativity(self, cover: Memberships) -> Floats:
        """Return how much of each community's volume stays inside, beyond chance."""
        return assortativity(self.graph, cover)


def in_pieces(changes: Changes, cover: Memberships) -> Memberships:
    """Make a community of each piece that has been cut off, and drop the smallest remnants."""
    graph, workers = changes.graph, changes.workers
    if not cover.total:
        return cover
    piece, count = renumber(graph.pieces(cover, workers))
    touched = sum_by(piece, changes.by_node[cover.points], count) > 0
    cut_off = touched[piece] & graph.cut_off(cover, workers)
    cover = cover.relabelled(np.where(cut_off, cover.k + piece, cover.clusters), cover.k + count)
    return cover.keeping(cover.sizes >= np.where(changes.amount(cover) > 0, MIN_SIZE, 1))


def split(changes: Changes, cover: Memberships) -> Memberships:
    """Divide the communities whose parts have become thinly linked."""
    # `inside` has a node for each membership, and `owner` is the community of each.
    inside, owner = changes.graph.induced(cover, changes.workers), cover.owners
    if not len(inside.indices):
        return cover
    part = _partition(changes, inside)
    part, count = renumber(np.where(part < 0, owner, cover.k + part))
    parts, owner_of_part = inside.contract(part, count, changes.workers), of_groups(part, owner)
    # By community: all its inner weight, that between its parts, and what chance would put there.
    inner = np.bincount(owner_of_part, parts.degree)
    between = inner - np.bincount(owner_of_part, parts.loops)
    chance = inner - np.bincount(owner_of_part, parts.degree**2) / np.maximum(inner, 1e-9)
    amount, volume = changes.amount(cover), changes.volume(cover)
    divided = (between < THIN * chance) & (between + amount >= THIN * chance)
    # A continuum has thin places too, but more than a few, and more links cross them than leave it.
    divided &= (np.bincount(owner_of_part) <= 3) | (2 * between < volume - inner)
    # Real communities often have a thin place. So unless it is known that enough has changed to
    # break up a solid one, a fresh search must cut most of the links between the parts too.
    abrupt = (between + amount >= THICK * chance) & (amount < volume)
    if (divided & ~abrupt).any():
        fresh = _partition(changes, changes.graph)[cover.by_cluster[1]]
        tails, heads = inside.tails, inside.indices
        cut = (part[tails] != part[heads]) & (fresh[tails] != fresh[heads])
        divided &= abrupt | (2 * sum_by(owner[tails], cut * inside.edge_weight, cover.k) > between)
    return parts_of(cover, renumber(np.where(divided[owner], cover.k + part, owner))[0])


def born(changes: Changes, cover: Memberships) -> Memberships:
    """Return the groups that have formed along the edges that no community holds."""
    graph = changes.graph
    rest = graph.uncovered(cover)
    for _ in range(3):  # each round peels off nodes whose edges there are a few stray ones
        held = rest.degree >= FEW * graph.degree
        rest = rest.keeping(rest.by_entry(held) & held[rest.indices])
    if not len(rest.indices):
        return Memberships.nobody(graph.n)
    labels = _partition(changes, rest)
    groups = Memberships.from_labels(labels)
    links = rest.quotient(groups, changes.workers).loops
    volume, amount = changes.volume(groups), changes.amount(groups)
    new = (links > FEW * volume) & (links - 2 * amount <= FEW * volume)
    # One edge is enough to make a component out of pieces that were too small.
    new |= np.isclose(links, volume) & (amount > 0)
    new &= groups.sizes >= MIN_SIZE
    # A group that mainly consists of whole communities is only a coarser scale.
    shared = (groups.matrix().T @ cover.matrix()).tocoo()
    absorbed = shared.data * (2 * shared.data > cover.sizes[shared.col])
    groups = groups.keeping(new & (2 * np.bincount(shared.row, absorbed, groups.k) < groups.sizes))
    tested = np.arange(cover.k + groups.k) >= cover.k
    return groups.keeping(_deletion_gain(changes, cover.beside(groups), tested)[tested] <= 0)


def merged(changes: Changes, cover: Memberships) -> Memberships:
    """Unite the communities that have become linked almost as if they were one."""
    if not cover.k:
        return cover
    units = changes.graph.quotient(cover, changes.workers)
    amount, volume = changes.amount(cover), changes.volume(cover)
    a, b, between = units.tails, units.indices, units.edge_weight
    ours, theirs = units.loops[a] + between, units.loops[b] + between
    # If the two were one, chance would put ours · theirs / (ours + theirs) links between them. A
    # backbone's weights are near 1, so √between is a standard error. It is taken off, or small
    # communities would merge by chance.
    ratio = (between - np.sqrt(between)) * (ours + theirs) / (ours * theirs)
    change = (amount[a] + amount[b]) / (volume[a] + volume[b])
    thick = (ratio > THICK) & (ratio * (1 - 2 * change) <= THICK)
    # Each joins only one larger partner, so that a small community cannot unite two large ones.
    rank = np.argsort(np.argsort(volume, kind="stable"))
    thick &= rank[a] < rank[b]
    partner = Memberships(units.indptr, b, cover.k).subset(thick).labels(between[thick])
    union: Indices = np.arange(cover.k, dtype=np.int32)
    for community in np.argsort(-rank).tolist():
        if partner[community] >= 0:
            union[community] = union[partner[community]]
    union, count = renumber(union)
    return cover.relabelled(union[cover.clusters], count)


def surviving(changes: Changes, cover: Memberships) -> Memberships:
    """Drop the communities that have lost both their high assortativity and the model's support."""
    amount = changes.amount(cover)
    gain = _deletion_gain(changes, cover, amount > 0)
    # A changed edge end is worth about a nat. If deleting a community gains more than that,
    # it never had the model's support, and stays unless most of it has changed.
    was_unsupported = (gain > amount) & (2 * amount < changes.volume(cover))
    return cover.keeping((gain <= 0) | was_unsupported)


def _deletion_gain(changes: Changes, cover: Memberships, tested: Mask) -> Floats:
    """Return the nats that deleting each `tested` community gains, or 0 if it is protected."""
    model, gain = changes.model, np.zeros(cover.k)
    if tested.any():
        # One standard error is taken off, since a few nodes can be well separated by chance.
        tested = tested & (changes.assortativity(cover) - changes.volume(cover) ** -0.5 < PROTECTED)
    if tested.any():
        model.restart(cover)
        model.refit()
        model.evaluate()
        deletions = np.column_stack([np.flatnonzero(tested), np.full(tested.sum(), -1)])
        gain[tested] = model.weigh(deletions.astype(np.int32))[:, 0]
    return gain


def _partition(changes: Changes, graph: Graph) -> Indices:
    """Divide each component as a fresh search would, if that beats chance. Lone nodes get −1."""
    linked, labels = graph.degree > 0, np.full(graph.n, -1, np.int32)
    graph = graph.without_isolated()
    component, count = graph.components()
    elsewhere = max(changes.graph.degree.sum() - graph.degree.sum(), 0)
    _, label = typical_partition(graph, component, changes.rng, changes.workers, elsewhere)
    real = saving(graph, label, component, changes.workers) > 0
    labels[linked] = renumber(np.where(real[component], count + label, component))[0]
    return labels
