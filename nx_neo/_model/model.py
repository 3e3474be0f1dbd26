"""The model, and the steps that change it.

A node of degree d in m communities gives each of them d/m *stubs*; an outlier keeps all d. Each
community has a *rate* at which its stubs link, and a *leak*: the share of its stubs that link at
random instead. A node's leak is the sum of its communities' leaks, or 1 for an outlier. Two nodes
are linked at the rate

    λ = stubs · stubs · (background · leak · leak + Σ rate over the communities of both)

and so with probability 1 − exp(−λ). An edge adds log λ − λ/2 to the log-likelihood, which is just
below the log of that probability, and any other pair adds −λ. An edge's weight multiplies the two
terms of λ by how typical it is of the background and of communities.

A community's *mass* is the sum of its members' stubs.

The prior draws each node's m from a Pólya urn for its class of degree, and then its communities
from another urn. Both are integrated out. The objective is the log-likelihood plus the log prior,
less an optional cost on overlap.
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

_RETEST = 0.05  # pruning passes over a sound community until its mass has changed by this share
# The objective of one cover leaves out the entropy of all the similar ones, which is lost when
# faint communities go. These are estimates in nats for each member, for a merge and for a deletion.
# Real communities are lost at 0 and at 1, and their fragments remain at 0.25 and above 2.
_ENTROPY_OF_MERGE, _ENTROPY_OF_DELETION = 0.15, 1.5


class Model(State):
    """A cover of a backbone without isolated nodes, which each step changes in place."""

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
        seed = int(self.rng.integers(1 << 63))
        for mover in self._movers:
            mover.begin_sweep(seed, sampling, may_quit)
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
        per_block = longest // (6 * self.workers.count - 5) + 1
        for batch in self._batches:
            self.workers.map(partial(propose, batch), even_blocks(len(batch), per_block))
            apply_moves(self, batch, counts, rows)

    def refit(self) -> None:
        """Take one step of expectation–maximisation."""
        self._e_step(with_odds=False)
        _fitting.m_step(self)

    def evaluate(self) -> float:
        """Return the *evidence*: by how many nats the objective beats that of one community.

        This also computes the sums that `prune` and `find_seeds` read.
        """
        return self._objective() - self._one_community

    def prune(self, *, faint: bool = False, protected: Mask | None = None) -> float:
        """Merge and delete communities where that gains, and return the sum of the gains.

        It must follow `evaluate`. A `protected` community is not deleted, and not merged with
        another such. If communities are `faint`, each change is charged for the entropy that it
        loses.
        """
        mass, tested = self.communities["mass"], self.communities["tested_mass"]
        tried = np.flatnonzero(abs(mass - tested) >= _RETEST * mass).astype(np.int32)
        if not len(tried):
            return 0.0
        partners = self._in_blocks(partial(find_partners, self, tried), mass[tried])
        merges = pack(np.minimum(tried[:, None], partners), np.maximum(tried[:, None], partners))
        merges = distinct(merges[partners >= 0])
        changes = np.full((len(tried) + len(merges), 2), -1, np.int32)
        changes[: len(tried), 0] = tried
        changes[len(tried) :, 0], changes[len(tried) :, 1] = merges >> 32, merges & 0xFFFFFFFF
        results = self.weigh(changes)

        gains = results[:, 0]
        # A community is tried again next time if it was a close call, or if a merge was ruled out.
        tested[tried] = mass[tried] * (gains[: len(tried)] < -np.log(self.volume / 2))
        if faint:
            members = np.append(self.communities["size"], 0)[changes].sum(axis=1)
            gains -= members * np.where(changes[:, 1] < 0, _ENTROPY_OF_DELETION, _ENTROPY_OF_MERGE)
        if protected is not None:  # a deletion's −1 picks the appended True
            gains[np.append(protected, True)[changes].all(axis=1)] = 0
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
        tested[changes[order][changes[order] >= 0]] = 0
        most_alike = np.full(self.k, -1, np.int32)
        most_alike[tried] = partners[:, 0]
        made = order[compatible(changes[order], most_alike)]
        if len(made):
            self.apply(changes[made], results[made])
        return float(gains[made].sum())

    def weigh(self, changes: Indices) -> Floats:
        """Return the gain, rate and leak of merging each pair. One that ends in −1 is a deletion.

        It must follow `evaluate`.
        """
        work = np.append(self.communities["mass"], 0)[changes].sum(axis=1)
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
        counts = np.add.reduceat(usable, graph.indptr[:-1], dtype=np.int64)
        indptr = np.append(0, counts.cumsum())
        order = self.rng.permutation(np.flatnonzero(counts > 1))
        offsets, members = grow_seeds(indptr, graph.indices[usable], order, tie)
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
