"""Where communities come from: a fine partition, small dense seeds, and large sparse parts."""

from functools import partial

import numpy as np

from nx_neo._core.graph import of_groups
from nx_neo._core.memberships import Memberships, pack, size_ratios
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model import settings
from nx_neo._model._seeds import grow_seeds, keep_unexplained
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.objective import Expectation
from nx_neo._partition.louvain import louvain, louvain_level


def fine_partition(network: Network, rng: np.random.Generator, workers: Workers) -> Memberships:
    """Take one level of Louvain's method, which needs no triangles."""
    nodes, graph = network.by_region(None), network.graph
    # Past 1/density not even two neighbours would form a group.
    finest = nodes**2 / np.maximum(network.volume, 1) / 2
    resolution = np.maximum(np.minimum(settings.START_RESOLUTION * np.sqrt(nodes), finest), 1)
    chance = resolution / np.maximum(network.by_region(graph.degree), 1e-9)
    parts = Memberships.from_labels(*louvain_level(graph, chance[network.region], rng, workers))
    return parts.keeping(parts.sizes > 1)


def with_seeds(
    model: Model,
    sums: Expectation,
    nodes: Mask,
    tie: float,
    rng: np.random.Generator,
    workers: Workers,
) -> Model:
    """Add groups grown from triangles at the marked nodes, along the background's edges.

    Too many do no harm, as pruning follows.
    """
    network, graph = model.network, model.network.graph
    reach = network.degree / np.sqrt(settings.UNSURPRISING * network.volume + 1)[network.region]
    if model.k:
        reach[network.degree > settings.GREAT_HUB * network.mean_degree] = np.inf
    kept, ends = np.empty_like(graph.indices), np.empty(graph.n, np.int64)
    task = partial(keep_unexplained, graph, sums.odds, reach, kept, ends)
    workers.map(task, workers.few_blocks(graph.indptr))
    order = rng.permutation(np.flatnonzero((ends - graph.indptr[:-1] > 1) & nodes))
    offsets, members = grow_seeds(graph.indptr, ends, kept, order, settings.LARGEST_SEED, tie)
    if not len(members):
        return model
    seed = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return model.founding(Memberships.from_pairs(pack(members, seed), graph.n, len(offsets) - 1))


def with_large_parts(
    model: Model, regions: Mask, rng: np.random.Generator, workers: Workers
) -> Model:
    """Add Louvain's larger groups of the outliers, if they are beyond the fine partition's scale.

    The small pieces of a large sparse community dissolve before they can merge. Louvain's small
    groups are such pieces, but would last if no outliers were left.
    """
    network, outliers = model.network, model.memberships.counts == 0
    nodes = network.by_region(None)
    least = np.sqrt(nodes) / settings.START_RESOLUTION
    # In a small region the two scales meet, and in a near tree chance makes large parts too.
    regions = regions & (nodes > settings.COARSE_RESOLUTION * least)
    regions &= network.volume > settings.TREE_DEGREE * nodes
    outliers &= (regions & (network.by_region(outliers) > least))[network.region]
    if not outliers.any():
        return model
    region, labels = network.region[outliers], np.full(len(outliers), -1)
    chance = settings.COARSE_RESOLUTION / network.by_region(network.graph.degree)[region]
    part, count = louvain(network.graph.among(outliers, workers), chance, rng, workers)
    labels[outliers], home = part, of_groups(part, region, count)
    parts = Memberships.from_labels(labels, count)
    large = (parts.sizes > least[home]) & (size_ratios(parts.sizes, home) >= settings.LARGE_PART)
    return model.founding(parts.keeping(large)) if large.any() else model
