"""Whether a grouping of branches explains their links better than chance does."""

import numpy as np
from scipy.special import rel_entr

from nx_neo._core.graph import of_groups
from nx_neo._core.memberships import sum_by
from nx_neo._core.typing import Floats, Indices

CONTRAST = 1.5  # of the density inside groups over that between; any less is no level to the eye


def saving(
    volume: Floats, inner: Floats, units: Indices, groups: Indices, blocks: Indices, lump: float
) -> Floats:
    """Return by block the nats that grouping its units saves on their links, less those it costs.

    `volume` and `inner` are by branch. Each of the `units` lies in its branch of `groups`, and that
    in its branch of `blocks`. Links come in independent lumps of the given weight.
    """
    count, outer = len(volume), (volume - inner)[units]

    def within(owner: Indices) -> tuple[Floats, Floats, Floats]:
        """Return by branch its units, the links between them, and their weight by chance."""
        size = sum_by(owner, None, count)
        links = np.maximum(inner * (size > 0) - sum_by(owner, inner[units], count), 0) / 2
        return size, links, sum_by(owner, outer, count) ** 2 - sum_by(owner, outer**2, count)

    (size, links, chance), (sizes, total, pairs) = within(groups), within(blocks)
    block = of_groups(groups, blocks, count)
    inside = np.minimum(sum_by(block, links, count), total)
    share = np.clip(sum_by(block, chance, count) / np.maximum(pairs, 1e-9), 1e-9, 1 - 1e-9)
    gain = rel_entr(inside, share * total) + rel_entr(total - inside, (1 - share) * total)
    names = -sum_by(block, rel_entr(size, np.maximum(sizes, 1)[block]), count)
    rates = np.maximum(sum_by(block, size > 0, count) - 1, 0) * np.log1p(total / lump) / 2
    clear = inside * (1 - share) > CONTRAST * (total - inside) * share
    return np.asarray(gain * clear / lump - names - rates)
