"""The search for communities that overlap too much for any partition to show them.

The model finds small overlapping groups in anything that has many triangles. Often those are mere
patches of larger communities, so they are put to one of two tests.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import search
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.tree import Tree
from nx_neo._tree.triangles import are_random_inside

# A node joins one of the first seeds if it has this share of the links that a member has into it.
CLIQUE_TIE = 0.8
# If the partition keeps this share of the edges inside, the search is hardly ever worth its time.
SEALED = 0.95
# If it keeps this share, the search wins only with communities that are random inside. A high
# `_standing` is not enough there, since the patches of a citation graph can have one.
NEARLY_SEALED = 0.9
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


def worth_searching(
    graph: Graph,
    inside: float,
    partition: Memberships,
    parts: Memberships,
    rng: np.random.Generator,
    workers: Workers,
) -> bool:
    """Tell whether overlap may hide communities from a partition with `inside` of the edges.

    If that is nearly all of them, it can only have united groups that share members. Then its small
    `parts` are random inside, and its communities are not.
    """
    return inside < SEALED or (
        are_random_inside(graph, parts, rng, workers)
        and not are_random_inside(graph, partition, rng, workers)
    )


def search_overlap(
    graph: Graph, parts: Memberships, rng: np.random.Generator, workers: Workers
) -> tuple[Model, float]:
    """Search from near cliques or from the small `parts`; return the model and its evidence.

    The parts need no triangles. But they put every node in a community, and the prior would then
    expect no outliers. So the cliques are the better start wherever they explain more.
    """
    model = Model(graph, rng, workers)
    cliques = model.find_seeds(CLIQUE_TIE)
    from_parts, evidence = model.restart(parts), model.restart(cliques)  # the last one stays
    if evidence < max(from_parts, model.without_communities):
        evidence = model.restart(parts)
    search(model, evidence)
    # An outlier may have been put in many communities at once. It can leave them all only in this
    # last sweep, because while the communities were still poor, true members would have left too.
    model.sweep(sampling=False, may_quit=True)
    model.refit()
    return model, model.evaluate() + model.prune()


def beats_partition(model: Model, gain: float, inside: float, partition_is_faint: bool) -> bool:
    """Tell whether the cover that the search has found should replace the partition.

    It has `gain` more nats of evidence, and the partition keeps the share `inside` of the edges.
    """
    graph, cover = model.graph, model.cover.keeping(model.cover.sizes > 2)
    placed = np.count_nonzero(cover.counts)
    overlaps = cover.total >= LEAST_OVERLAP * placed
    overlaps &= gain > GAIN_PER_MEMBERSHIP * (cover.total - placed)
    if cover.k < 2 or gain <= 0 or not (overlaps or partition_is_faint):
        return False
    if inside < NEARLY_SEALED:
        standing = _standing(graph, cover, model.workers)
        if standing > LEAST_STANDING and gain > OVERLAP_GAIN * (1 - standing) * model.volume:
            return True
    return are_random_inside(graph, cover, model.rng, model.workers)


def _standing(graph: Graph, cover: Memberships, workers: Workers) -> float:
    """Return the value of the communities over that of the best cut of the tree above them."""
    tree = Tree.agglomerate(graph.of_communities(cover, workers))
    values = branch_values(tree)
    best = np.unique(tree.highest(most_valuable(tree, values))[: cover.k])
    return float(values[: cover.k].sum() / max(values[best].sum(), 1e-300))
