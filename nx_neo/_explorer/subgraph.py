"""Which communities the page of a subgraph shows.

Through its shared nodes, a small subgraph can touch a thousand communities that lie elsewhere.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from nx_neo._input.levels import Level
from nx_neo._plot.ranking import strongest
from nx_neo._scores.links import ratio


def held_communities(levels: Sequence[Level]) -> list[csr_array]:
    """Return each level's memberships, but only in the communities that the graph holds.

    It holds those of which it has over half. A member of none of those keeps the community of
    which the graph has the greatest share, or it would pass for an outlier. Parents of what is
    kept are kept too.
    """
    memberships, parents = [], np.empty(0, np.int64)
    for level in reversed(levels):
        share = ratio(level.membership.sum(axis=0), level.sizes.astype(np.float64), 0)
        held = share > 0.5
        held[parents] = True
        homeless = level.membership[level.membership @ held == 0]
        held[strongest(csr_array(homeless.multiply(share)), 1).indices] = True
        kept = level.membership.copy()
        kept.data[~held[kept.indices]] = 0
        kept.eliminate_zeros()
        memberships.append(kept)
        parents = level.parents[held]
    return memberships[::-1]
