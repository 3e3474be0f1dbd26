"""What a picture of nodes shows: all of them, or those of some communities and their neighbours."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from scipy.sparse import csr_array, hstack

from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._plot.colors import OTHER, pale, pale_apart
from nx_neo._plot.ranking import largest
from nx_neo._scores.leaders import leading_members

_LEAST_SURROUNDINGS = 50  # nodes; a larger focus may have as many as it has members
_NEIGHBOURS = 8  # communities beside the focus that get a colour


@dataclass(frozen=True)
class Scene:
    """Some of the nodes, with the communities that are told apart among them.

    `membership` and `colors` may have one community more than `numbers`. It stands for all others.
    """

    nodes: Offsets  # by their positions in the graph
    central: Mask  # False for the surroundings of a focus
    counts: Offsets  # of each node's communities, shown or not
    numbers: Offsets  # of the communities, in the order of the legend
    membership: csr_array
    colors: Floats
    regions: csr_array  # the memberships that decide where a node lies

    def among(self, matrix: csr_array) -> csr_array:
        """Return the part of a matrix of the whole graph that joins the nodes shown."""
        return matrix[self.nodes][:, self.nodes]

    def ranking(self, adjacency: csr_array) -> Offsets:
        """Order the nodes shown: the central ones first, and then by their edges to those."""
        return np.lexsort([-(abs(adjacency) @ self.central), ~self.central])

    def notable(self, adjacency: csr_array, count: int) -> Offsets:
        """Return up to `count` nodes: the main hub, then by turns two leaders and a shared node."""
        degree = np.diff(adjacency.indptr)
        leaders = leading_members(adjacency, self.membership.T.tocsr().astype(float), count)
        leaders = [leaders[j] for j in largest(self.membership.sum(axis=0), count)]
        leading = [i for turn in zip_longest(*leaders) for i in turn if i is not None]
        order = np.lexsort([-degree, -self.counts])
        shared = order[self.counts[order] > 1]
        hub = largest(degree, 1).tolist()
        turns = zip_longest(hub, leading[::2], leading[1::2], shared[:count].tolist())
        chosen = dict.fromkeys(i for turn in turns for i in turn if i is not None)
        return np.array(list(chosen)[:count], np.int64)


def whole(membership: csr_array, colors: Floats, sizes: Offsets) -> Scene:
    """Show every node. If some members are absent, the best shown communities come first."""
    n = membership.shape[0]
    shown = membership.sum(axis=0)
    numbers = largest(shown, len(shown)) if (shown < sizes).any() else np.flatnonzero(shown)
    columns = membership[:, numbers].sorted_indices()
    counts = np.diff(membership.indptr)
    return Scene(np.arange(n), np.ones(n, bool), counts, numbers, columns, colors[numbers], columns)


def zoom(
    adjacency: csr_array, membership: csr_array, colors: Floats, focus: Offsets, *, recolor: bool
) -> Scene:
    """Show the members of the `focus` communities, and the nodes with most links to them.

    With `recolor`, a neighbouring community gives up a colour that is too like another one shown.
    """
    member = membership[:, focus].sum(axis=1) > 0
    links = (adjacency @ member) * ~member
    nearest = largest(links, max(int(member.sum()), _LEAST_SURROUNDINGS))
    nodes = np.union1d(np.flatnonzero(member), nearest)
    rows, central = membership[nodes], member[nodes]

    shown = rows.sum(axis=0)
    shown[focus] = 0
    neighbours = largest(shown, _NEIGHBOURS)
    numbers = np.concatenate([focus, neighbours])
    counts = np.diff(rows.indptr)
    others = csr_array((counts > rows[:, numbers].sum(axis=1))[:, None])
    columns = csr_array(hstack([rows[:, numbers], others])).sorted_indices()
    # Members stay in the regions of the focus, whatever else they belong to.
    outer = csr_array(rows[:, neighbours].multiply(~central[:, None]))
    outer.eliminate_zeros()
    regions = csr_array(hstack([rows[:, focus], outer])).sorted_indices()
    around = pale_apart(colors[neighbours], colors[focus]) if recolor else pale(colors[neighbours])
    colors = np.vstack([colors[focus], around, OTHER])
    return Scene(nodes, central, counts, numbers, columns, colors, regions)
