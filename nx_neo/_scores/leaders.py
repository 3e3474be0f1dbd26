"""The members after which a community is named.

The best-connected members would not do: a few shared hubs would lead many communities, and give
them all one name. So a node is at home in only one community, that which holds most of its edge
weight, and elsewhere it is a guest.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.typing import Reals
from nx_neo._scores._links import split_degrees
from nx_neo._scores.links import ratio

TOP_MEMBERS = 5  # that tables, pages and exports list for each community


def leading_members(A: csr_array, members: csr_array, count: int) -> list[list[int]]:
    """Return up to `count` leaders for each row of `members`, a matrix of communities by nodes."""
    return rank_members(members, split_degrees(A, members)[0], count)


def rank_members(members: csr_array, inside: Reals, count: int) -> list[list[int]]:
    """Rank by `inside`, which has each entry's net edge weight into its community.

    Those at home come first. A guest's weight counts in the proportion that it has to the guest's
    weight at home, so that a hub does not lead a community that is a small part of its world.
    """
    sizes, nodes = np.diff(members.indptr), members.indices
    owner, weight = np.repeat(np.arange(len(sizes)), sizes), inside.astype(np.float64)
    # Of two communities that hold as much, the smaller says more about the node.
    by_node = np.lexsort((sizes[owner], -weight, nodes))
    homes = by_node[np.diff(nodes[by_node], prepend=-1) > 0]
    at_home, home_weight = np.zeros(len(nodes), bool), np.zeros(members.shape[1])
    at_home[homes], home_weight[nodes[homes]] = weight[homes] > 0, weight[homes]
    score = np.where(weight > 0, weight * ratio(weight, home_weight[nodes]), weight)
    # The main hub spreads its weight so widely that it might otherwise lead nowhere.
    total = np.bincount(nodes, weight)
    hubs = np.flatnonzero(np.isclose(total, total.max(initial=0), atol=0))
    if len(hubs) == 1:  # and not one of several that only rounding tells apart
        score[at_home & (nodes == hubs[0])] = np.inf
    ranked = nodes[np.lexsort((-score, ~at_home, owner))]
    return [ranked[start:stop][:count].tolist() for start, stop in pairwise(members.indptr)]
