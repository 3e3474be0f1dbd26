"""Colours for communities. Grey is kept for outliers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import hsv_to_rgb, is_color_like, to_rgba, to_rgba_array
from matplotlib.typing import ColorType
from scipy.spatial.distance import cdist

from nx_neo._core.typing import Floats, Offsets

OUTLIER = to_rgba("#b5b5b5")
MINOR = to_rgba("#b7c7d8")  # of the many small communities in an overview
OTHER = to_rgba("#e3d9c6")  # of communities that are not told apart
SHARED, EDGES_ONLY = "#525a66", "#c79a4e"  # of the lines between communities
NEGATIVE = "#a50f15"  # of edges and ties that repel, which are dashed too

# Blue and orange come first, as the pair that colour-blind readers tell apart best.
_HEX = (
    *("#2b7bba", "#f58518", "#3a9e47", "#d62f3a", "#8e62c4"),
    *("#f0cd2e", "#22bfcf", "#ee7fc0", "#8a5632", "#a5d64c"),
    *("#1b2f7a", "#ffb59a", "#0b6357", "#b01583", "#9cc7f5"),
    *("#8c8a12", "#701428", "#8fe3bd", "#d3b2f2", "#4d3cf0"),
)
DISTINCT = to_rgba_array(_HEX)


def colors_of_ids(ids: Sequence[int] | Offsets) -> Floats:
    """Return a row of RGBA for each non-negative id, which depends on that id alone."""
    step = np.asarray(ids, np.int64) - len(DISTINCT)
    # Steps of the golden ratio keep successive hues far apart.
    hsv = [step % 2**32 * 0.618034 % 1, 0.75 - 0.3 * (step % 2), 0.95 - 0.17 * (step % 3)]
    rgba = np.column_stack([hsv_to_rgb(np.transpose(hsv)), np.ones(len(step))])
    rgba[step < 0] = DISTINCT[step[step < 0]]
    return rgba


def palette(k: int, colors: Sequence[ColorType] | None) -> Floats:
    """Return k rows of RGBA: the caller's colours, or ours."""
    if colors is None:
        return colors_of_ids(np.arange(k))
    for color in colors:
        if not is_color_like(color):
            raise ValueError(f"colors must hold matplotlib colours such as 'red', not {color!r}")
    return to_rgba_array([to_rgba(color) for color in colors])


def pale(colors: Floats, white: float = 0.45) -> Floats:
    """Return the colours mixed with white, for what is in the background."""
    return colors + (1 - colors) * (white, white, white, 0)


def pale_apart(colors: Floats, taken: Floats) -> Floats:
    """Return the colours pale, and replace any that is too like a `taken` or an earlier one."""
    result, spare = pale(colors), pale(DISTINCT, 0.25)
    chosen, clashing = [*taken, *pale(taken)], []
    # A reader knows the first few colours from other pictures, so those are replaced last.
    enough = np.where(contrast(colors, DISTINCT[:8]).min(axis=1) == 0, 0.1, 0.2)
    for j, color in enumerate(result):
        if contrast(color[None], np.array(chosen)).min() < enough[j]:
            clashing.append(j)
        else:
            chosen.append(color)
    for j in clashing:  # last, so that no replacement drives out a community's own colour
        result[j] = spare[contrast(spare, np.array([*chosen, OUTLIER, OTHER])).min(axis=1).argmax()]
        chosen.append(result[j])
    return result


def contrast(these: Floats, those: Floats) -> Floats:
    """Return how different each pair of colours looks, from 0 to 1. Green counts most."""
    return np.asarray(cdist(these[:, :3], those[:, :3], w=(2 / 9, 4 / 9, 3 / 9)))


def ink(background: Floats) -> str:
    """Return the text colour that reads best on this RGBA colour."""
    return "black" if background[:3] @ (0.299, 0.587, 0.114) > 0.58 else "white"
