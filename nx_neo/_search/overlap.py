"""The search for communities that overlap too much for any partition to show them.

The model finds small overlapping groups in anything that has many triangles. Often those are mere
patches of larger communities, so they must either be random inside or have a high `_standing`.
"""

import numpy as np

from nx_neo._core.graph import Graph, renumber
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
# A community holds no smaller groups if its excess of triangles, for its degrees, is within this
# distance of 0. Planted groups measure below 0.07, and unions of two about 0.5.
NO_SUBGROUPS = 0.1
# That test can miss a small group beside a large one. So only a graph with this many edge ends, on
# which the full search takes about a second, relies on it.
LARGE = 1_000_000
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
        return abs(Clustering.of(graph, groups, rng).excess) < RANDOM_INSIDE

    label, is_faint = partition.clusters, partition_evidence < FAINT * graph.n
    is_sealed = np.mean(graph.by_entry(label) == label[graph.indices]) >= SEALED
    # A sealed partition can only be wrong by uniting small random groups that share members.
    if is_sealed and not (are_random_inside(parts) and not are_random_inside(partition)):
        return None

    model = Model(graph, rng, workers)
    evidence = search(model, _start(model, partition, parts, is_faint))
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


def _start(model: Model, partition: Memberships, parts: Memberships, is_faint: bool) -> float:
    """Give the model the cover that its search starts from, and return the evidence.

    That is the small `parts`, or near cliques wherever they explain more. The parts need no
    triangles, but they put every node in a community, and the prior then expects no outliers.
    """
    if model.volume >= LARGE and not is_faint:
        # In a community without smaller groups, the parts would only grow back into it. That takes
        # over half of the call's time on a large planted graph, so such communities start whole.
        excess = Clustering.of(model.graph, partition, model.rng).excess_for_degrees
        whole = (abs(excess) < NO_SUBGROUPS)[partition.clusters]
        if whole.mean() > 0.5:
            labels = np.where(whole, partition.clusters, partition.k + parts.clusters)
            return model.restart(Memberships.from_labels(*renumber(labels)))
    without_communities = model.evaluate()
    cliques = model.find_seeds(CLIQUE_TIE)
    from_parts = model.restart(parts)
    from_cliques = model.restart(cliques)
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
