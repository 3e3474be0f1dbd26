"""From the tree to the communities that NEO-K-Means starts from."""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices, Mask
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.redraw import by_links
from nx_neo._model.leaves import Leaves
from nx_neo._pipeline.job import Job
from nx_neo._tree import choose
from nx_neo._tree.tree import Tree

FAR = 1.5  # times fewer communities than leaves: merges that are final then cost more than the cut


@dataclass(frozen=True, eq=False)
class Draft:
    """Communities that keep no budget yet. The cut alone decides for the `drawn` nodes.

    `as_found` is False if k was forced on them.
    """

    cover: SoftCover
    drawn: Mask
    leaves: Leaves
    as_found: bool


def draw(job: Job, leaves: Leaves, tree: Tree) -> Draft:
    """Read the communities that were asked for off the tree."""
    graph, options, (least, most) = tree.graph, job.options, job.request.k_range()
    with job.bar.extra_phase("choose"):
        drawn = tree.patchwork
        finer, labels = choose.by_resolution(
            tree, options.resolution, job.sizes, job.rng, job.workers
        )
        found = choose.communities(finer, labels)
        k = min(max(found.k, least), most, job.graph.n)
        if as_found := k == found.k:
            return Draft(by_links(graph, found, drawn, job.workers), drawn, leaves, as_found)
        if not tree.leaves.k:
            found = SoftCover.certain(Memberships.from_labels(np.zeros(graph.n, np.int32), 1))
            return Draft(found, drawn, leaves, as_found)
        finer, labels = choose.by_number(tree, k, job.rng, job.workers)
        found = choose.communities(finer, labels)
        drawn = np.full(graph.n, FAR * k <= tree.leaves.k)
        if drawn.all():
            start = _nested(tree, labels, k)
            found = SoftCover.certain(multilevel(job.graph, k, job.rng, job.workers, start))
        elif k > tree.leaves.k:
            found = choose.with_whole_leaves(finer, labels, found)
        return Draft(by_links(graph, found, drawn, job.workers), drawn, leaves, as_found)


def _nested(tree: Tree, labels: Indices, k: int) -> tuple[Indices, Indices]:
    """Return each node's nearest leaf, and each such leaf's community or k."""
    group, count = renumber(tree.nearest + 1)
    community = of_groups(group, np.append(labels[: tree.leaves.k], -1)[tree.nearest], count)
    return group, np.where(community < 0, k, community).astype(np.int32)
