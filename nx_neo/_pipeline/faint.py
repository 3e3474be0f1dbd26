"""Communities near the limit of detection, and the test that tells them from chance.

There, no single cover is likely enough to be evidence, although many similar covers together are.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model.model import Model
from nx_neo._model.search import sample_with_merges
from nx_neo._partition.louvain import louvain
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition

# Sampling can merge communities but not divide one, so it starts finer than modularity would. On
# faint planted covers that raises F1 by 0.07. The tree's parts are too small to survive.
RESOLUTION = 2.0
# The spectrum gives the better start only for fewer communities than this, which are then large.
FEW = 4
# The weights may be noise, or all that there is to see. At this power only the heavy edges count.
HEAVY = 6


def faint_communities(
    graph: Graph, unexplained: Mask, rng: np.random.Generator, workers: Workers
) -> SoftCover | None:
    """Return a cover of the graph, or None if its `unexplained` nodes are linked as by chance."""
    rest = graph.among(unexplained, workers)
    labels, linked = np.full(graph.n, -1), np.flatnonzero(unexplained)[rest.degree > 0]
    if len(linked) <= LEAST_NODES:
        return None
    powers = [0] if graph.unweighted else [0, HEAVY]
    spectra = [spectral_partition(rest.without_isolated(), power, rng, FEW) for power in powers]
    labels[linked], count = max(spectra, key=lambda found: found[1])
    if count < 2:
        return None
    starts = [louvain(graph, np.full(graph.n, RESOLUTION / graph.degree.sum()), rng, workers)]
    if count < FEW:
        starts.append((labels, count))

    model, covers = Model(graph, rng, workers), []
    for start in starts:
        model.restart(Memberships.from_labels(*start))
        covers.append(sample_with_merges(model))

    def evidence(cover: SoftCover) -> float:
        """Add the entropy, which is the log of the number of covers that are about as good."""
        entropy = -float(cover.probability @ np.log(cover.probability))
        return model.restart(cover.memberships) + entropy

    covers = [cover for cover in covers if np.count_nonzero(cover.memberships.sizes > 2) > 1]
    return max(covers, key=evidence, default=None)
