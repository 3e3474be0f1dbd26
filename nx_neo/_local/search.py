"""The communities of some sources, found in the smallest ball that shows their border."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import MIN_SIZE, Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._core.warnings import warn
from nx_neo._local.ball import HUB, Ball
from nx_neo._model.model import Model
from nx_neo._model.search import sample
from nx_neo._pipeline.draft import find_communities
from nx_neo._pipeline.job import Job
from nx_neo._search.found import OVERLAP_COST, Basis
from nx_neo._search.hubs import with_hubs_and_homes
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.tree import Tree

# The nodes and the edge ends of each ball that is tried. The first is best for small communities,
# and the last bounds the time of a question.
BALLS = (256, 16_000), (1024, 40_000), (4096, 128_000)
# A border is blurred if the nodes just outside have over this share of the links into the community
# that its members have. From 0.2 to 0.3, mean F1 on twenty kinds of graph changes by under 0.01.
BLURRED = 0.25
# Small groups are united if that leaves under this share of their cut. At a half the complexes of
# proteins are united too, and with no unions clusters of cells and of citations stay in patches.
UNITED = 1 / 3


def local_communities(ball: Ball, rng: np.random.Generator) -> list[set[Hashable]]:
    """Return the communities that hold most of the sources, the firmest first."""
    for step, (size, work) in enumerate(BALLS):
        whole = ball.grow(size, work)
        last = step == len(BALLS) - 1 or (whole and step > 0)
        if not (whole or last) and 2 * ball.counts[: ball.sources].sum() > size:
            continue  # the sources have too many neighbours for this ball to show their communities
        real, rewired = ball.matrices(rng)
        if not real.nnz:
            return []
        with Job.of_derived(rewired, rng) as job:
            cover, basis = _find(job, uniting=step > 0, last=last)
        own = _of_sources(cover.at_points(~job.isolated), real, ball.sources, job.workers)
        if last or (own.k and not _blurred(rewired, own)):
            break
    if basis is Basis.NOTHING and not whole:
        warn(
            f"found no community among the {own.n:,} nodes nearest to source: there is none that "
            "chance does not explain, or it is so large that only neo_communities can find it"
        )
        return []
    if ball.trimmed:
        warn(
            f"source has more than {HUB:,} neighbours, so these are only the communities around "
            "its heaviest edges: neo_communities finds them all"
        )
    nodes, (offsets, members) = ball.nodes, own.by_cluster
    return [{nodes[i] for i in members[offsets[j] : offsets[j + 1]].tolist()} for j in range(own.k)]


def _find(job: Job, *, uniting: bool, last: bool) -> tuple[Memberships, Basis]:
    """Partition a ball, and let the model say who is shared and who is out.

    The default call's slower steps take over where there are negative edges, and where the model
    finds no evidence even in the `last` ball.
    """
    if not job.graph.signed:
        graph = job.backbone
        label, count = _partition(graph, uniting, job.rng, job.workers)
        model = Model(graph, job.rng, job.workers)
        model.settle(Memberships.from_labels(label, count), OVERLAP_COST)
        if not last or model.evaluate() > 0:
            return with_hubs_and_homes(graph, sample(model)).memberships, Basis.PARTITION
    found = find_communities(job)
    return found.cover.memberships, found.basis


def _partition(
    graph: Graph, uniting: bool, rng: np.random.Generator, workers: Workers
) -> tuple[Indices, int]:
    """Choose the branches of the tree with the most inner links × log(those / their expectation).

    That is a finer scale than the default, as suits a question about one node. If `uniting`, a
    branch of the default scale replaces its parts where it has a far lower cut.
    """
    tree = Tree.of_parts(graph, graph.components()[0], rng, workers)
    surprise = rel_entr(2 * tree.total(tree.links), tree.volume**2 / graph.degree.sum())
    fine = tree.partition(most_valuable(tree, np.maximum(surprise, 0)))
    if not uniting:
        return renumber(fine)
    coarse = tree.partition(most_valuable(tree, branch_values(tree), graph))
    owner, count = graph.by_entry(coarse), int(coarse.max()) + 1
    fine_cut, coarse_cut = (
        sum_by(owner, graph.edge_weight * (graph.by_entry(label) != label[graph.indices]), count)
        for label in (fine, coarse)
    )
    return renumber(np.where((coarse_cut < UNITED * fine_cut)[coarse], coarse, count + fine))


def _of_sources(
    cover: Memberships, real: sparse.csr_array, sources: int, workers: Workers
) -> Memberships:
    """Return the communities with the most sources, by the falling strength of those sources.

    Rewired edges hold nothing together, so each connected piece counts as a community.
    """
    attracting = Graph.from_matrix(real)
    attracting = attracting.keeping(attracting.edge_weight > 0)
    cover = SoftCover.certain(cover).connected(attracting, MIN_SIZE, workers).memberships
    held = cover.matrix()[:sources]
    shares = (real[:sources] @ cover.matrix()).multiply(held)
    strength = 1 / np.maximum(attracting.degree[:sources], 1e-300) @ shares
    counts = held.sum(axis=0)
    best = np.flatnonzero(counts == counts.max(initial=1))
    place = np.full(cover.k, -1)
    place[best[np.argsort(-strength[best], kind="stable")]] = np.arange(len(best))
    return cover.relabelled(place[cover.clusters], len(best))


def _blurred(A: sparse.csr_array, cover: Memberships) -> bool:
    """Tell whether the first community may be a mere part of one that the ball cuts short."""
    A, inside = abs(A), cover.subset(cover.clusters == 0).counts > 0
    links, degree = A @ inside, A.sum(axis=1)
    near = ~inside & (links > 0)
    if not near.any():
        return True
    outer = np.average(links[near] / degree[near], weights=links[near])
    return bool(outer > BLURRED * links[inside].sum() / degree[inside].sum())
