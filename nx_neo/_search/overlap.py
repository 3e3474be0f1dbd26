"""The search for communities that overlap too much for any partition to show them.

The model finds small overlapping groups in anything that has many triangles. Often those are mere
patches of larger communities, so they must either be random inside or have a high `_standing`.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import search
from nx_neo._search.faint import FAINT
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.measures import are_random_inside
from nx_neo._tree.tree import Tree

# A partition that keeps this share of the edges inside is *sealed*. Only groups that are random
# inside can replace it, since the patches of a citation graph can have a high standing.
SEALED = 0.9
# The least `_standing` of the search's communities. Planted covers measure 1, co-authorship and
# protein complexes 0.75 to 0.85, and the patches of neighbour graphs mostly below 0.7.
LEAST_STANDING = 0.7
# The search must beat the partition by so many nats for each edge end, times 1 − standing. Social
# graphs gain less than that, and would otherwise get one of two scales by chance.
OVERLAP_GAIN = 0.5
# The memberships for each placed node that the search must find. With fewer, it differs from the
# partition only by a finer scale, and the scale is the tree's to choose.
LEAST_OVERLAP = 1.05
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

    def random_inside(groups: Memberships) -> bool:
        return are_random_inside(graph, groups, rng, workers)

    label = partition.clusters
    sealed = np.mean(graph.by_entry(label) == label[graph.indices]) >= SEALED
    # A sealed partition can only be wrong by uniting groups that share members. Its small parts are
    # then random inside, and its communities are not.
    if sealed and (not random_inside(parts) or random_inside(partition)):
        return None

    model = Model(graph, rng, workers)
    evidence = search(model, _start(model, parts))
    gain, cover = evidence - partition_evidence, model.cover.keeping(model.cover.sizes > 2)
    if cover.k < 2 or evidence <= 0 or gain <= 0:
        return None
    placed = np.count_nonzero(cover.counts)
    overlaps = cover.total >= LEAST_OVERLAP * placed
    overlaps &= gain > GAIN_PER_MEMBERSHIP * (cover.total - placed)
    if not overlaps and partition_evidence >= FAINT * graph.n:
        return None
    standing = 0 if sealed else _standing(graph, cover, workers)
    stands = standing > LEAST_STANDING and gain > OVERLAP_GAIN * (1 - standing) * model.volume
    return (model, evidence) if stands or random_inside(cover) else None


def _start(model: Model, parts: Memberships) -> float:
    """Start a new model from seeds or from the small `parts`, and return the evidence.

    The parts need no triangles. But they put every node in a community, and the prior would then
    expect no outliers. So the seeds are the better start wherever they explain more.
    """
    seeds = model.find_seeds()
    from_parts = model.restart(parts)
    from_seeds = model.restart(seeds)
    if from_seeds >= max(from_parts, model.without_communities):
        return from_seeds
    return model.restart(parts)


def _standing(graph: Graph, cover: Memberships, workers: Workers) -> float:
    """Return the value of the communities over that of the best cut of the tree above them.

    It is 1 if no union of them is worth more than they are.
    """
    tree = Tree.agglomerate(graph.of_communities(cover, workers))
    values = branch_values(tree)
    best = np.unique(tree.highest(most_valuable(tree, values))[: cover.k])
    return float(values[: cover.k].sum() / max(values[best].sum(), 1e-300))
