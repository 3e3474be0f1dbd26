"""From a graph to the communities that NEO-K-Means starts from."""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices, Mask
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.redraw import by_links
from nx_neo._model.leaves import Leaves, find_leaves
from nx_neo._pipeline.enmity import without_enmity
from nx_neo._pipeline.features import divided_by_features
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.known import around_fixed
from nx_neo._pipeline.warm import resumed_leaves, steadied
from nx_neo._tree import choose
from nx_neo._tree.tree import Tree

FAR = 1.5  # times fewer communities than leaves; from there the cut beats the tree's greedy merges
SURE = 0.8  # the mean probability of a membership; leaves with less are not worth keeping whole


@dataclass(frozen=True, eq=False)
class Draft:
    """Communities that keep no budget yet. The cut alone decides for the `drawn` nodes.

    NEO-K-Means leaves the `settled` nodes alone. `as_found` is False if k was forced on the graph.
    """

    cover: SoftCover
    drawn: Mask
    settled: Mask
    leaves: Leaves
    as_found: bool


def finest_communities(job: Job) -> Leaves:
    """Return the leaves of the tree: those of `init` if they still hold, or else the model's."""
    if job.warm and (leaves := resumed_leaves(job, job.warm)):
        return leaves
    leaves = find_leaves(job.backbone, job.sizes.start, job.rng, job.workers, job.bar)
    return without_enmity(job, leaves) if job.graph.signed else leaves


def agglomerate(job: Job, leaves: Leaves, rooted: bool) -> Tree:
    """Build the tree. Communities that were resumed already have the scale that is wanted."""
    with job.bar.extra_phase("tree"):
        region = None if leaves.resumed else leaves.region
        return Tree.of(leaves.graph, leaves.cover, region, rooted, job.rng, job.workers)


def draw(job: Job, leaves: Leaves, tree: Tree) -> Draft:
    """Read the communities that were asked for off the tree, and add what the caller knows."""
    with job.bar.extra_phase("choose"):
        cover, drawn, as_found = _choose(job, leaves, tree)
        settled = job.fixed.counts > 0
        if job.fixed.k:
            cover = around_fixed(tree.graph, cover, job.fixed, job.request.k)
            drawn = np.zeros_like(drawn)
        elif job.warm and as_found:
            if not leaves.resumed:
                cover = steadied(job, job.warm, cover).mainly_connected(tree.graph, job.workers)
            settled = ~job.warm.new
        return Draft(cover, drawn, settled, leaves, as_found)


def _choose(job: Job, leaves: Leaves, tree: Tree) -> tuple[SoftCover, Mask, bool]:
    """Return the communities, the nodes that the cut draws, and whether k is the tree's own."""
    graph, rng, workers, (least, most) = tree.graph, job.rng, job.workers, job.request.k_range()
    sizes = job.sizes if job.options.min_size else range(_smallest(job, leaves), job.sizes.stop)
    found = choose.communities(
        *choose.by_resolution(tree, job.options.resolution, sizes, rng, workers)
    )
    fewest = job.options.min_size or 0
    found = found.keeping(found.memberships.sizes >= fewest)  # no neighbour had room for the others
    k, nobody = min(max(found.k, least), most, graph.n), np.zeros(graph.n, bool)
    if k == found.k:
        redrawn = by_links(graph, found, tree.patchwork, workers)
        new_sizes = redrawn.memberships.sizes
        if new_sizes.min() < fewest or new_sizes.max() >= sizes.stop:
            return found, nobody, True
        return redrawn, tree.patchwork, True
    if k > tree.leaves.k and (divided := divided_by_features(found, job.features, k)):
        return divided, nobody, False
    if not found.k or tree.leaves.k == 1:
        whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
        return (
            SoftCover.certain(multilevel(job.graph, k, rng, workers) if k > 1 else whole),
            ~nobody,
            False,
        )
    finer, labels = choose.by_number(tree, k, rng, workers)
    doubtful = k > tree.leaves.k and tree.leaves.probability[tree.leaves.chosen].mean() < SURE
    if FAR * k <= tree.leaves.k or doubtful or job.graph.signed:
        parts = multilevel(job.graph, k, rng, workers, _nested(tree, labels, k))
        if job.graph.signed:
            return SoftCover.certain(parts), ~nobody, False
        return by_links(graph, SoftCover.certain(parts), ~nobody, workers), ~nobody, False
    found = choose.communities(finer, labels)
    return (
        choose.with_whole_leaves(finer, labels, found) if k > tree.leaves.k else found,
        nobody,
        False,
    )


def _smallest(job: Job, leaves: Leaves) -> int:
    """Return the default least size, or that of a smaller leaf, which is there for a reason."""
    return int(leaves.cover.memberships.sizes.min(initial=job.sizes.start))


def _nested(tree: Tree, labels: Indices, k: int) -> tuple[Indices, Indices]:
    """Return each node's nearest leaf, and each such leaf's community or k."""
    group, count = renumber(tree.nearest + 1)
    community = labels[tree.nearest]
    community[(tree.nearest < 0) | (community < 0)] = k
    return group, of_groups(group, community, count)
