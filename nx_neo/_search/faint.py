"""Communities near the limit of detection, and the test that tells them from chance.

There, no single cover is likely enough to be evidence, although many similar covers together are.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import sample_with_merges
from nx_neo._partition.louvain import louvain
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition
from nx_neo._tree.triangles import clustering_and_density

# Sampling can merge communities but not divide one, so it starts finer than modularity would. On
# faint planted covers that raises F1 by 0.07. The tree's parts are too small to survive.
RESOLUTION = 2.0
# Each pair is (power, few). The weights may be noise, or all that there is to see, so they are
# raised to the power 0, and to one at which only the heavy edges count. The spectral partition is a
# start only if it has under `few` communities. With more, it misses small ones that Louvain finds.
POWERS_AND_FEW = (0, 4), (6, 12)
# Faint communities make few triangles. If clustering exceeds the edge density by this much, the
# spectrum shows the triangles, and the search from cliques has already found what there is.
CLUSTERED = 0.2


def faint_communities(
    graph: Graph, known: list[SoftCover], rng: np.random.Generator, workers: Workers
) -> SoftCover | None:
    """Return the likeliest cover, new or `known`, or None if there are no faint communities.

    The test against chance is that the spectral partition has more than one community. Graphs that
    are too small for that test, or that have many triangles, also give None.
    """
    if graph.n <= LEAST_NODES:
        return None
    whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
    clustering, density = clustering_and_density(graph, whole, rng, workers)
    if clustering > density + CLUSTERED:
        return None
    starts = []
    for power, few in POWERS_AND_FEW[: 1 if graph.unweighted else 2]:
        labels, count = spectral_partition(graph, power, rng, few)
        if 1 < count < few:
            starts.append((labels, count))
        if count > 1:
            weighed = Graph.from_csr(graph.indptr, graph.indices, graph.edge_weight**power)
            chance = np.full(graph.n, RESOLUTION / weighed.degree.sum())
            starts.append(louvain(weighed, chance, rng, workers))
    if not starts:
        return None

    model, covers = Model(graph, rng, workers), known.copy()
    for start in starts:
        model.restart(Memberships.from_labels(*start))
        covers.append(sample_with_merges(model))

    def evidence(cover: SoftCover) -> float:
        """Add the entropy, which is the log of the number of covers that are about as good."""
        entropy = -float(cover.probability @ np.log(cover.probability))
        return model.restart(cover.memberships) + entropy

    covers = [cover for cover in covers if np.count_nonzero(cover.memberships.sizes > 2) > 1]
    return max(covers, key=evidence, default=None)
