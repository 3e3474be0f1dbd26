"""Which nodes overlap, and which are outliers, judged against chance.

The model: an edge of a member goes to a random node with probability `mixing`, and otherwise into
one of the member's communities. All edges of an outlier go to random nodes. Each node takes the
number of memberships that is likeliest, under a prior on that number fitted to the graph.
"""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut._evidence import weigh_memberships
from nx_neo._cut.count import count_communities
from nx_neo._cut.guards import ATTEMPTS, components, new_duplicates
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.start import cover_enough
from nx_neo._neo.sparse import SparseKernel

_MOST_MEMBERSHIPS = 6  # ten found no better covers
_ROUNDS = 3  # each sees the overlaps of the last; a fourth lets dense communities blur
# What is assumed before seeing the graph, with the weight of `_BELIEF` nodes.
_OUTLIER_RATE, _OVERLAP_RATE, _BELIEF = 0.05, 0.2, 30
_PRIOR_STEPS, _PRIOR_SAMPLE = 10, 5_000


def estimate(
    graph: Graph,
    given: Memberships | None,
    least: int,
    most: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Memberships:
    """Return the likeliest cover by between `least` and `most` communities."""
    k = min(max(count_communities(graph, rng, workers), least), most) if least < most else least
    kernel = cut_kernel(graph, workers)
    start = given or multilevel(graph, k, rng, workers)
    state = kernel.fit(cover_enough(graph, start.resized(k), graph.n if given else 0))
    members = state.memberships
    covered, homes = np.flatnonzero(members.counts), np.full(graph.n, -1, np.int32)
    by_strength = np.lexsort((-state.links, members.points))
    homes[covered] = members.clusters[by_strength[members.indptr[covered]]]
    return _infer_cover(graph, kernel, homes, k)


def _infer_cover(graph: Graph, kernel: SparseKernel, homes: Indices, k: int) -> Memberships:
    """Add the likely overlaps to a partition, and take the likely outliers out."""
    cover, workers = Memberships.from_labels(homes, k), kernel.workers
    inside = float(kernel.links(cover, cover).sum())
    placed = np.flatnonzero(homes >= 0)
    for round_ in range(_ROUNDS):
        choices, links, evidence = _weigh(graph, homes, cover, inside, workers)
        evidence += _fitted_prior(evidence[placed[:: len(placed) // _PRIOR_SAMPLE + 1]])
        last = evidence.argmax(axis=1)
        if round_ == 0:
            belonging = _belonging(graph, evidence.max(axis=1), links[:, 0])
        inside = float(links[placed, last[placed]].sum())
        taken = np.arange(choices.shape[1]) <= np.where(homes >= 0, last, -1)[:, None]
        pairs = pack(np.nonzero(taken)[0], choices[taken])
        cover = _merged(cover, pairs, workers) or cover

    belongs = belonging > 0
    deserted = np.bincount(homes[belongs], minlength=k) < 2  # such a community keeps its outliers
    belongs |= (homes >= 0) & deserted[homes]
    pruned = _largest_components(graph, cover.subset(belongs[cover.points]).resized(k), workers)
    return _merged(cover, pruned.pairs, workers) or pruned


def _belonging(graph: Graph, odds: Floats, at_home: Floats) -> Floats:
    """Overrule the model where it would take a few light edges for chance ones."""
    settled = (np.diff(graph.indptr) > 1) & (2 * at_home >= graph.degree)
    return np.where(settled, np.inf, odds)


def _weigh(
    graph: Graph, homes: Indices, cover: Memberships, inside: float, workers: Workers
) -> tuple[Indices, Floats, Floats]:
    """Return each node's likeliest communities, and the log-likelihood ratio of each prefix."""
    unit = graph.edge_weight.mean()  # an edge of average weight is one observation
    degrees = graph.degree[cover.points]
    stubs = degrees / cover.counts[cover.points]
    shares = np.bincount(cover.clusters, stubs, cover.k) / graph.degree.sum()
    shares[shares == 0] = 1  # a given set can be nobody's home
    by_chance = (degrees * shares[cover.clusters]).sum()
    # One more edge outside keeps a perfect partition from making every stray edge impossible.
    outside = max(stubs.sum() - inside, 0) + unit
    mixing = min(outside / max(stubs.sum() - by_chance, unit), 1)

    counts = np.arange(1, min(_MOST_MEMBERSHIPS, cover.k) + 1)
    rewards = np.log1p((1 - mixing) / (mixing * np.outer(shares, counts))) / unit
    priors = np.log(np.maximum(cover.sizes, 1) / cover.total)
    shape = graph.n, len(counts)
    choices, links, evidence = np.zeros(shape, np.int32), np.zeros(shape), np.full(shape, -np.inf)
    workers.map(
        partial(weigh_memberships, graph, cover, homes, rewards, priors, choices, links, evidence),
        sparse_blocks(graph.indptr),
    )
    evidence += graph.degree[:, None] * (np.log(mixing) / unit)
    evidence += np.cumsum(np.log(counts))  # the orders in which the same set could be drawn
    return choices, links, evidence


def _fitted_prior(evidence: Floats) -> Floats:
    """Return the log-odds of 1, 2, ... memberships against none, by expectation-maximisation.

    A node is an outlier at one rate, and a member has one more membership at another.
    """
    evidence = np.pad(evidence, ((0, 0), (1, 0)))
    likelihoods = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    extras = np.arange(evidence.shape[1] - 1)
    outlier, more = _OUTLIER_RATE, _OVERLAP_RATE
    for _ in range(_PRIOR_STEPS):
        prior = np.concatenate([[outlier], (1 - outlier) * (1 - more) * more**extras])
        totals = np.einsum("ij,j", likelihoods, prior)
        expected = prior * np.einsum("ij,i", likelihoods, 1 / totals)
        outlier = (expected[0] + _BELIEF * _OUTLIER_RATE) / (len(evidence) + _BELIEF)
        more = ((expected[1:] * extras).sum() + _BELIEF * _OVERLAP_RATE) / (
            (expected[1:] * (extras + 1)).sum() + _BELIEF
        )
    return np.asarray(np.log(prior[1:] / prior[0]))


def _largest_components(graph: Graph, memberships: Memberships, workers: Workers) -> Memberships:
    """Reduce each community, none empty, to its largest connected component."""
    offsets, members = memberships.by_cluster
    clusters = np.repeat(np.arange(memberships.k), memberships.sizes)
    labels = components(graph, memberships, 1, workers)
    ranks = np.bincount(labels)[labels] * memberships.total + labels
    kept = ranks == np.maximum.reduceat(ranks, offsets[:-1])[clusters]
    return Memberships.from_pairs(pack(members, clusters)[kept], graph.n, memberships.k)


def _merged(before: Memberships, pairs: Offsets, workers: Workers) -> Memberships | None:
    """Return `pairs`, except that a community that would be a near duplicate stays as before."""
    frozen = np.zeros(before.k, bool)
    for _ in range(ATTEMPTS):
        kept = [before.pairs[frozen[before.clusters]], pairs[~frozen[pairs.astype(np.int32)]]]
        after = Memberships.from_pairs(np.concatenate(kept), before.n, before.k)
        flawed = new_duplicates(before, after, frozen, workers)
        if not flawed.any():
            return after
        frozen = frozen | flawed
    return None
