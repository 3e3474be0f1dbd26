"""Communities near the limit of detection, and the test that tells them from chance.

There, no single cover is likely enough to be evidence, although many similar covers together are.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import sample_faint
from nx_neo._partition.louvain import louvain
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition
from nx_neo._search.found import Basis, Found
from nx_neo._tree.measures import Clustering

# With fewer nats of evidence for each node, communities are faint, and a partition has too few.
# Up to 2, sampling from a finer start still raises F1 on planted covers by 0.1.
FAINT = 2.0
# Sampling can merge communities but not divide one, so it starts finer than modularity would. On
# faint planted covers that raises F1 by 0.07. The tree's parts are too small to survive.
RESOLUTION = 2.0
# The weights may be noise, or all that there is to see. So they are tried at the power 0, and at
# this one, at which only the heavy edges count.
HEAVY_POWER = 6
# The spectral partition is a start only if it has fewer communities than this. With more, it misses
# small ones that Louvain's method finds.
MANY = 12
# With at least this many, they are often unions of fainter ones, which would get too high a
# confidence. So unless heavy edges show them, their cover then needs evidence of its own.
SEVERAL = 4
# Faint communities make few triangles. If clustering exceeds the edge density by this much, the
# spectrum shows the triangles, and the search for overlap has already found what there is.
CLUSTERED = 0.2


def faint_communities(
    graph: Graph, fallback: Found, rng: np.random.Generator, workers: Workers
) -> Found:
    """Return the faint communities of a graph, unless it has none or the `fallback` is likelier.

    The test against chance is that the spectral partition has more than one community. It cannot be
    used on graphs that are small, or that have many triangles.
    """
    if graph.n <= LEAST_NODES:
        return fallback
    clustering = Clustering.of(graph, Memberships.everyone(graph.n), rng)
    if (clustering.linked - clustering.by_density > CLUSTERED * clustering.pairs).any():
        return fallback
    model, covers = Model(graph, rng, workers), []
    for power in [0] if graph.unweighted else [0, HEAVY_POWER]:
        labels, count = spectral_partition(graph, power, rng, MANY)
        if count < 2:
            continue
        if count < MANY:
            cover = sample_faint(model, Memberships.from_labels(labels))
            if power or count < SEVERAL or model.restart(cover.memberships) > 0:
                covers.append(cover)
        weighed = Graph.from_csr(graph.indptr, graph.indices, graph.edge_weight**power)
        chance = np.full(graph.n, RESOLUTION / weighed.degree.sum())
        labels, _ = louvain(weighed, chance, rng, workers)
        covers.append(sample_faint(model, Memberships.from_labels(labels)))
    if not covers:
        return fallback
    covers = [c for c in [fallback.cover, *covers] if (c.memberships.sizes >= MIN_SIZE).sum() > 1]

    def evidence(cover: SoftCover) -> float:
        """Add the entropy, which is the log of the number of covers that are about as good."""
        entropy = -float(cover.probability @ np.log(cover.probability))
        return model.restart(cover.memberships) + entropy

    best = max(covers, key=evidence, default=fallback.cover)
    return fallback if best is fallback.cover else Found(best, Basis.MODEL)
