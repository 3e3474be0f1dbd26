"""Whether a grouping of branches explains their links better than chance does."""

import numpy as np
from scipy.special import rel_entr

from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.typing import Floats, Indices

CONTRAST = 1.5  # of the density inside groups over that between; any less is no level to the eye


def saving(
    volume: Floats, inner: Floats, units: Indices, groups: Indices, blocks: Indices, lump: float
) -> Floats:
    """Return for each block, in order, the nats that grouping its units saves, less its cost.

    `volume` and `inner` are by branch. Each of the `units` lies in its branch of `groups`, and that
    in its branch of `blocks`. Links come in independent lumps of the given weight.
    """
    own = inner[units]
    outer = volume[units] - own

    def within(branches: Indices) -> tuple[Indices, Floats, Floats, Floats]:
        """Return the owners from 0, and for each its units, their links, and those by chance."""
        owner, count = renumber(branches)
        links = np.maximum(inner[of_groups(owner, branches, count)] - sum_by(owner, own, count), 0)
        chance = sum_by(owner, outer, count) ** 2 - sum_by(owner, outer**2, count)
        return owner, sum_by(owner, None, count), links / 2, chance

    (groups, size, links, chance), (blocks, sizes, total, pairs) = within(groups), within(blocks)
    block, count = of_groups(groups, blocks, len(size)), len(sizes)
    inside = np.minimum(sum_by(block, links, count), total)
    share = np.clip(sum_by(block, chance, count) / np.maximum(pairs, 1e-9), 1e-9, 1 - 1e-9)
    gain = rel_entr(inside, share * total) + rel_entr(total - inside, (1 - share) * total)
    names = -sum_by(block, rel_entr(size, sizes[block]), count)
    rates = (sum_by(block, None, count) - 1) * np.log1p(total / lump) / 2
    clear = inside * (1 - share) > CONTRAST * (total - inside) * share
    return np.asarray(gain * clear / lump - names - rates)
