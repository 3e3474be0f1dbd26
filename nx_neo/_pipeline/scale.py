"""The scale that `k` or `resolution` asks for, read from the trees above and below the default."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats, Indices
from nx_neo._model.model import Model
from nx_neo._model.search import sample
from nx_neo._partition.multilevel import multilevel
from nx_neo._pipeline.features import divided_by_features
from nx_neo._pipeline.job import Job
from nx_neo._search.found import Basis, Found
from nx_neo._search.hubs import with_hubs_and_homes
from nx_neo._tree.scales import cut_into, parts_of, thin_places, tree_below
from nx_neo._tree.tree import Tree

# The Jaccard similarity between a community and what sampling makes of it, below which the model
# does not bear it out. A half that grows back into its whole has 0.5, and about 0.65 halfway.
BORNE_OUT = 0.7


def at_resolution(job: Job, found: Found) -> SoftCover:
    """Return about `resolution` times as many communities, as far as the graph has them."""
    cover, resolution = found.cover.memberships, job.options.resolution
    if resolution == 1 or not cover.k:
        return found.cover
    if resolution > 1:
        tree = tree_below(job.backbone, cover, job.rng, job.workers)
        thin = thin_places(tree, job.least_size)
        divisible = np.count_nonzero(thin & (tree.parent < 0))
        # `min` keeps a huge resolution from overflowing.
        k = cover.k + round(divisible * min(resolution - 1, cover.n))
        start = parts_of(cover, cut_into(tree, k, thin, _thickness(tree)))
    else:
        linked = _graph_of_communities(job, cover)
        components = linked.components()[1]
        k = components + round((cover.k - components) * resolution)
        start = cover.relabelled(_unions(linked, k)[cover.clusters], k)
    return found.cover if start.k == cover.k else _with_members(job, start, found.overlap_cost)


def with_number(job: Job, found: Found, k: int) -> SoftCover:
    """Return `k` communities, by uniting or dividing those that were `found`.

    The tree's greedy merges are one start for the multilevel search of the lowest cut, which on
    real graphs raises mean F1 by 0.01. That search would undo heavy overlap, so communities that
    rest on `Basis.MODEL` are only united or divided.
    """
    cover, rng, workers = found.cover.memberships, job.rng, job.workers
    if divided := divided_by_features(found, job.features, k):
        return divided
    noisy = job.noise.nodes.any()  # the cut would put those outliers into communities
    if (job.graph.signed and not noisy) or not cover.k:
        return SoftCover.certain(multilevel(job.graph, k, rng, workers))
    if k > cover.k:
        tree = tree_below(job.backbone, cover, rng, workers)
        order = _thickness(tree)
        order[~thin_places(tree, job.least_size)] += order.max()  # thin places go first
        start = parts_of(cover, cut_into(tree, k, tree.is_merge, order))
    else:
        linked = _graph_of_communities(job, cover)
        unions = Memberships.from_labels(_unions(linked, k))
        unions = _lowest_cut(job, linked, unions, k)
        start = cover.relabelled(unions.labels()[cover.clusters], k)
    if found.basis is not Basis.MODEL and not noisy:
        start = _lowest_cut(job, job.graph, start, k)
    return _with_members(job, start, found.overlap_cost)


def _thickness(tree: Tree) -> Floats:
    """Return the order in which to divide branches: thin and large ones first.

    The density alone would divide only the largest, and the normalized cut, which is the density
    times the volume, only tiny ones. Their geometric mean is better than either on real graphs.
    """
    return np.asarray(tree.density * np.sqrt(tree.volume))


def _graph_of_communities(job: Job, cover: Memberships) -> Graph:
    """Link the communities by the backbone, or by all edges if it would leave some apart."""
    by_backbone = job.backbone.of_communities(cover, job.workers)
    if by_backbone.components()[1] == 1:
        return by_backbone
    by_all = job.graph.keeping(job.graph.edge_weight > 0).of_communities(cover, job.workers)
    return min(by_backbone, by_all, key=lambda graph: graph.components()[1])


def _unions(linked: Graph, k: int) -> Indices:
    """Cut the tree over a graph of communities into `k` branches, or into its components."""
    tree = Tree.agglomerate(linked)
    return cut_into(tree, k, tree.is_merge, tree.density)


def _lowest_cut(job: Job, graph: Graph, start: Memberships, k: int) -> Memberships:
    """Partition by the multilevel search, which also tries `start` if that has `k` communities."""
    nested = None
    if start.k == k:
        # A node that no community reaches gets the label k, which means that it is left out.
        labels = graph.nearest(start.labels(), k)
        nested = np.where(labels < 0, np.int32(k), labels)
    return multilevel(graph, k, job.rng, job.workers, nested)


def _with_members(job: Job, start: Memberships, overlap_cost: float) -> SoftCover:
    """Let the model say who is in these communities. Those that it would undo stay as they are."""
    component, count = job.backbone.components()
    active = np.bincount(component, start.counts, count)[component] > 0
    active &= job.backbone.degree > 0
    if not active.any():
        return SoftCover.certain(start)
    model = Model(job.backbone.among(active, job.workers), job.rng, job.workers)
    model.settle(start.of_points(active), overlap_cost)
    found = with_hubs_and_homes(model.graph, sample(model)).at_points(active)
    cover = found.mainly_connected(job.backbone, job.workers).memberships

    shared = sum_by(start.clusters, cover.among(start), start.k)
    undone = shared < BORNE_OUT * (start.sizes + cover.sizes - shared)
    undone |= cover.sizes < np.minimum(start.sizes, job.least_size)
    # The members of an undone community keep all their memberships from the start.
    stays = start.subset(undone[start.clusters]).counts > 0
    moved = cover.subset(~stays[cover.points] & ~undone[cover.clusters])
    return found.choosing(moved.union(start.subset(stays[start.points])))
