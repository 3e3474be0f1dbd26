"""The model, and the steps that change it.

A node of degree d in m communities gives each of them d/m *stubs*; an outlier keeps all d. Each
community has a *rate* at which its stubs link, and a *leak*: the share of its stubs that link at
random instead. A node's leak is the sum of its communities' leaks, or 1 for an outlier. Nodes u and
v are linked at the rate

    λ = stubs(u) · stubs(v) · (background · leak(u) · leak(v) + Σ rate over the communities of both)

and so with probability 1 − exp(−λ). An edge adds log λ − λ/2 to the log-likelihood, which is just
below the log of that probability, and any other pair adds −λ.

Degrees count edges, whatever they weigh. The *volume* is the sum of all degrees, and a community's
*mass* is the sum of its members' stubs. Weights enter only as 17 *grades*, from light to heavy. The
model learns how common each grade is inside communities and in the background, and multiplies the
two terms of an edge's λ by that. So a heavy edge is more likely to be a community's.

The prior draws each node's m from a Pólya urn for its class of degree, and then its communities
from another urn. Both are integrated out. The objective is the log-likelihood plus the log prior,
less an optional cost on overlap. The *evidence* is by how many nats the objective beats that of a
single community.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.backbone import HEAVINESS, TEMPERED
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, distinct, pack
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks, random_batches
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model import _fitting
from nx_neo._model._community_moves import weigh_changes
from nx_neo._model._node_moves import NodeMover, apply_moves
from nx_neo._model._partners import compatible, find_partners
from nx_neo._model._seeds import grow_seeds
from nx_neo._model._state import COMMUNITY, MOST_COMMUNITIES_OF_A_NODE, State

# Pruning passes over a sound community until its mass has changed by this share, which saves up to
# a tenth of the time and changes no mean F1.
_RETEST = 0.05
# The objective of one cover leaves out the entropy of all the similar ones, which is lost when a
# faint community goes. This is an estimate for a merge, in nats for each member. At 0 real
# communities merge, and at 0.25 their fragments do not.
_ENTROPY_OF_MERGE = 0.15
_ENTROPY_OF_DELETION = 2.0  # the same for a deletion; at 1, the faintest communities are deleted


class Model(State):
    """A cover of a backbone without isolated nodes, which each step changes in place.

    Each node has a *margin*: the nats by which its last choice beat the second best. A sweep passes
    over the nodes whose margin is safe.
    """

    def __init__(self, graph: Graph, rng: np.random.Generator, workers: Workers) -> None:
        if graph.unweighted:
            super().__init__(graph, np.zeros(len(graph.indices), np.uint8), np.zeros(1))
        else:
            grades = np.searchsorted(TEMPERED, graph.edge_weight).astype(np.uint8)
            super().__init__(graph, grades, HEAVINESS)
        self.graph, self.rng, self.workers = graph, rng, workers
        self._blocks = workers.few_blocks(graph.indptr)
        # A small graph has too little work to share among threads.
        self._batches = random_batches(graph.n, rng) if self.volume >= BLOCK_WORK else []
        self._movers: list[NodeMover] = []
        self.refit()
        # There is no community yet, and one of all nodes would differ from that only in the prior.
        self._one_community = self._objective() + _fitting.one_community_gain(self)

    def add(self, new: Memberships) -> None:
        """Add communities, with the guess that half of their stubs stay inside.

        A node gets no more communities than it has edges, and any beyond those are dropped.
        """
        room = np.minimum(self.graph.edge_counts, MOST_COMMUNITIES_OF_A_NODE)
        new = new.capped(room - self.cover.counts)
        table = np.zeros(new.k, COMMUNITY)
        table["leak"] = 0.5
        self._replace(np.ones(self.k, bool), new, table)
        added = self.communities[self.k - new.k :]
        added["rate"] = 0.5 / np.maximum(added["mass"], 1)
        self.background = 1 / self.background_mass

    def restart(self, start: Memberships) -> float:
        """Replace the cover, fit the parameters, and return the evidence."""
        self.keep(np.zeros(self.k, bool))
        self.add(start)
        self.background *= 1e-6  # so that the communities get the credit for all their inner edges
        self._e_step(with_odds=False)
        # EM would take many steps to give back the inner edges that chance has made, so they are
        # taken off at once. The heavier those edges are, the fewer of them are due to chance.
        inner, mass = self.communities["inner"], self.communities["mass"]
        chance = mass / self.volume * np.exp(-((self.inner_heaviness / max(inner.sum(), 1)) ** 2))
        inner[:] = np.maximum(inner - chance * mass, 0) / np.maximum(1 - chance, 1e-9)
        _fitting.m_step(self)
        return self.evaluate()

    def settle(self, start: Memberships, overlap_cost: float) -> None:
        """Restart from a cover, and let each node choose its best communities once."""
        self.restart(start)
        self.overlap_cost = overlap_cost
        self.sweep(sampling=False)
        self.refit()

    def keep(self, communities: Mask) -> None:
        """Delete the communities that are not marked."""
        if not communities.all():
            self._replace(communities, Memberships.nobody(self.n), np.zeros(0, COMMUNITY))

    def sweep(self, *, sampling: bool, may_quit: bool = False) -> None:
        """Let each node choose its communities: by their odds if `sampling`, or else the best.

        With `may_quit`, a node may also leave all its communities in one move. In a large graph,
        the nodes of one batch choose at the same time and then move in order.
        """
        if not self._movers or self._movers[0].most_k < self.k:
            threads = self.workers.count if self._batches else 1
            self._movers = [NodeMover(self) for _ in range(threads)]
        random_seed = int(self.rng.integers(1 << 63))
        for mover in self._movers:
            mover.begin_sweep(random_seed, sampling, may_quit)
        self.forget_cover()
        if not self._batches:
            self._movers[0].sweep()
            return
        longest = max(map(len, self._batches))
        counts = np.empty(longest, np.int32)
        rows = np.empty((longest, MOST_COMMUNITIES_OF_A_NODE), np.int32)

        def propose(batch: Indices, start: int, stop: int) -> None:
            mover = self._movers.pop()
            mover.propose(batch[start:stop], counts[start:stop], rows[start:stop])
            self._movers.append(mover)

        # Several blocks for each thread even out the work, as hubs tend to be numbered together.
        per_block = longest // (6 * self.workers.count if self.workers.count > 1 else 1) + 1
        for batch in self._batches:
            self.workers.map(partial(propose, batch), even_blocks(len(batch), per_block))
            apply_moves(self, batch, counts, rows)

    def revisit(self, nodes: Mask) -> None:
        """Let later sweeps visit the marked nodes, and no others."""
        np.asarray(self.margin)[:] = np.where(nodes, 0, np.inf)

    def refit(self) -> None:
        """Take one step of expectation–maximisation."""
        self._e_step(with_odds=False)
        _fitting.m_step(self)

    def evaluate(self) -> float:
        """Return the evidence. This also computes the sums that `weigh` and `find_seeds` read."""
        return self._objective() - self._one_community

    def prune(self, *, faint: bool = False, protected: Mask | None = None) -> float:
        """Merge and delete communities where that gains, and return the evidence afterwards.

        A `protected` community is not deleted, and not merged with another such. If communities are
        `faint`, each change is charged for the entropy that it loses.
        """
        evidence, table = self.evaluate(), self.communities
        is_due = abs(table["mass"] - table["tested_mass"]) >= _RETEST * table["mass"]
        if not is_due.any():
            return evidence
        changes, most_alike = self._list_changes(np.flatnonzero(is_due).astype(np.int32))
        results, is_deletion = self.weigh(changes), changes[:, 1] < 0
        gains = results[:, 0]
        # A community is sound if it is worth more than twice what its parameters cost.
        is_sound = gains[is_deletion] < -np.log(self.volume / 2)
        table["tested_mass"][is_due] = np.where(is_sound, table["mass"][is_due], 0)
        if faint:
            entropy = np.where(is_deletion, _ENTROPY_OF_DELETION, _ENTROPY_OF_MERGE)
            gains -= entropy * _sum_over(changes, table["size"])
        if protected is not None:
            gains[_sum_over(changes, ~protected) == 0] = 0

        wanted = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
        # A change that a better one rules out is weighed again next time.
        table["tested_mass"][changes[wanted][changes[wanted] >= 0]] = 0
        if len(made := wanted[compatible(changes[wanted], most_alike)]):
            self.apply(changes[made], results[made])
        return evidence + float(gains[made].sum())

    def _list_changes(self, tried: Indices) -> tuple[Indices, Indices]:
        """Return the deletion of each `tried` community, and then its merges with its partners.

        The second result is by community: the one that it shares most members with, or −1.
        """
        work = self.communities["mass"][tried]
        partners = self._in_blocks(partial(find_partners, self, tried), work)
        # Two communities may name each other, so merges are packed as integers to find repeats.
        merges = pack(np.minimum(tried[:, None], partners), np.maximum(tried[:, None], partners))
        merges = distinct(merges[partners >= 0])
        changes = np.full((len(tried) + len(merges), 2), -1, np.int32)
        changes[: len(tried), 0] = tried
        changes[len(tried) :, 0], changes[len(tried) :, 1] = np.divmod(merges, 1 << 32)
        most_alike = np.full(self.k, -1, np.int32)
        most_alike[tried] = partners[:, 0]
        return changes, most_alike

    def weigh(self, changes: Indices) -> Floats:
        """Return the gain of each change, and the rate and leak of the union that it makes.

        A change is two communities to merge, or one to delete and −1. It must follow `evaluate`.
        """
        work = _sum_over(changes, self.communities["mass"])
        return self._in_blocks(partial(weigh_changes, self, changes), work)

    def apply(self, changes: Indices, results: Floats) -> None:
        """Make changes with the `results` of `weigh`. No two may touch the same community."""
        cover, merging = self.cover, changes[:, 1] >= 0
        kept, union = np.ones(self.k, bool), np.full(self.k, -1)
        kept[changes[changes >= 0]] = False
        table = np.zeros(np.count_nonzero(merging), COMMUNITY)
        table["rate"], table["leak"] = results[merging, 1:].T
        union[changes[merging]] = np.arange(len(table))[:, None]
        self._replace(kept, cover.relabelled(union[cover.clusters], len(table)), table)

    def find_seeds(self, tie: float, most_edges: float = np.inf) -> Memberships:
        """Grow small groups from triangles, along the edges that no community explains.

        A node joins a group if it has the share `tie` of a member's links into it, and at most
        `most_edges` edges. The edges are those of the last `evaluate`, so the ones that a deleted
        community held are not offered again at once.
        """
        graph, usable = self.graph, np.asarray(self.odds) < 1
        if not (ordinary := graph.edge_counts <= most_edges).all():
            usable &= graph.by_entry(ordinary) & ordinary[graph.indices]
        entries = np.flatnonzero(usable)
        indptr = np.searchsorted(entries, graph.indptr).astype(np.int64)
        order = self.rng.permutation(np.flatnonzero(np.diff(indptr) > 1))
        offsets, members = grow_seeds(indptr, graph.indices[entries], order, tie)
        seed = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        return Memberships.from_pairs(pack(members, seed), self.n, len(offsets) - 1)

    def _replace(self, kept: Mask, new: Memberships, table: NDArray[Any]) -> None:
        """Keep the marked communities and add the `new`. The next sweep visits their members."""
        cover, margin = self.cover, np.asarray(self.margin)
        margin[cover.points[~kept[cover.clusters]]] = margin[new.points] = 0
        if kept.any():
            new = cover.keeping(kept).beside(new)
            table = np.concatenate([self.communities[kept], table], dtype=COMMUNITY)
        self.load(new, table)

    def _objective(self) -> float:
        self._e_step(with_odds=True)
        return _fitting.log_likelihood(self) + _fitting.log_prior(self)

    def _e_step(self, with_odds: bool) -> None:
        _fitting.begin_e_step(self, with_odds)
        self.workers.map(partial(_fitting.divide_edges, self, self.cover.indptr), self._blocks)
        _fitting.finish_e_step(self)

    def _in_blocks(self, task: Callable[[int, int], NDArray[Any]], work: Floats) -> NDArray[Any]:
        """Run a task over communities on all threads, and join its results."""
        _ = self.cover.by_cluster, self.cover.sizes  # once here, not in each thread
        blocks = self.workers.few_blocks(np.concatenate([[0], np.cumsum(work)]).astype(np.int64))
        return np.concatenate(self.workers.map(task, blocks))


def _sum_over(changes: Indices, by_community: NDArray[Any]) -> Floats:
    """Add up a value of the one or two communities of each change."""
    return np.asarray(np.where(changes >= 0, by_community[changes], 0.0).sum(axis=1))
