"""The search for communities that overlap too much for any partition to show them.

The model finds small overlapping groups in anything that has many triangles. Often those are mere
patches of larger communities, so they must either be random inside or have a high `_standing`.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import search
from nx_neo._search.faint import FAINT
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.measures import RANDOM_INSIDE, Clustering
from nx_neo._tree.tree import Tree

# A node joins one of the first seeds if it has this share of a member's links into it. Looser ones
# would beat the parts as a start in large sparse communities, and take three times as long to grow.
CLIQUE_TIE = 0.8
# The search starts from the partition if the parts have so many nats less for each edge end, and
# its communities have no more than this excess of triangles for their degrees. Small groups would
# then only grow back into them, which takes over half of the call's time on a large planted graph.
# At 0.4 nats, or without the second test, groups that the partition has united stay united.
FAR_BEHIND, NO_SUBGROUPS = 0.6, 0.1
# A partition that keeps this share of the edges inside is *sealed*. Only groups that are random
# inside can replace it, since the patches of a citation graph can have a high standing.
SEALED = 0.9
# The least `_standing` of the search's communities. Planted covers measure 1, co-authorship and
# protein complexes 0.75 to 0.85, and the patches of neighbour graphs mostly below 0.7.
LEAST_STANDING = 0.7
# The search must beat the partition by so many nats for each edge end, times 1 − standing. Social
# graphs gain less than that, and would otherwise get one of two scales by chance.
OVERLAP_GAIN = 0.5
# The further memberships for each placed node that the search must find. With fewer, it differs
# from the partition only by a finer scale, and the scale is the tree's to choose.
LEAST_OVERLAP = 0.05
# The nats that each further membership must gain. Planted ones gain 7 or more. Groups within larger
# groups have members with many links to a sibling, and those gain about 1.
GAIN_PER_MEMBERSHIP = 2.0


def overlapping_rival(
    graph: Graph,
    partition: Memberships,
    parts: Memberships,
    partition_evidence: float,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Model, float] | None:
    """Return the model of a cover that should replace the partition, and its evidence."""

    def are_random_inside(groups: Memberships) -> bool:
        return abs(Clustering.of(graph, groups, rng, workers).excess) < RANDOM_INSIDE

    label, is_faint = partition.clusters, partition_evidence < FAINT * graph.n
    is_sealed = np.mean(graph.by_entry(label) == label[graph.indices]) >= SEALED
    # A sealed partition can only be wrong by uniting small random groups that share members.
    if is_sealed and not (are_random_inside(parts) and not are_random_inside(partition)):
        return None

    model = Model(graph, rng, workers)
    evidence = search(model, _start(model, partition, parts, partition_evidence))
    gain, cover = evidence - partition_evidence, model.cover.keeping(model.cover.sizes >= MIN_SIZE)
    if cover.k < 2 or evidence <= 0 or gain <= 0:
        return None
    if not (is_faint or _overlap_pays(cover, gain)):
        return None
    if not is_sealed:
        standing = _standing(graph, cover, workers)
        if standing > LEAST_STANDING and gain > OVERLAP_GAIN * (1 - standing) * model.volume:
            return model, evidence
    return (model, evidence) if are_random_inside(cover) else None


def _start(
    model: Model, partition: Memberships, parts: Memberships, partition_evidence: float
) -> float:
    """Give the model the cover that its search starts from, and return the evidence.

    The small `parts` need no triangles. But they put every node in a community, and the prior would
    then expect no outliers. So near cliques are the better start wherever they explain more.
    """
    from_parts = model.restart(parts)
    if from_parts < partition_evidence - FAR_BEHIND * model.volume:
        inside = Clustering.of(model.graph, partition, model.rng, model.workers)
        if abs(inside.excess_for_degrees) < NO_SUBGROUPS:
            return model.restart(partition)
    without_communities = model.restart(Memberships.nobody(model.n))
    from_cliques = model.restart(model.find_seeds(CLIQUE_TIE))
    if from_cliques >= max(from_parts, without_communities):
        return from_cliques
    return model.restart(parts)


def _overlap_pays(cover: Memberships, gain: float) -> bool:
    """Tell whether a cover has enough overlap, and its `gain` in evidence is worth that much."""
    placed = int(np.count_nonzero(cover.counts))
    further = cover.total - placed
    return further >= LEAST_OVERLAP * placed and gain > GAIN_PER_MEMBERSHIP * further


def _standing(graph: Graph, cover: Memberships, workers: Workers) -> float:
    """Return the value of the communities over that of the best cut of the tree above them.

    It is 1 if no union of them is worth more than they are.
    """
    tree = Tree.agglomerate(graph.of_communities(cover, workers))
    values = branch_values(tree)
    best = np.unique(tree.highest(most_valuable(tree, values))[: cover.k])
    return float(values[: cover.k].sum() / max(values[best].sum(), 1e-300))
