"""Colours for communities. Grey is kept for outliers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import hsv_to_rgb, is_color_like, to_rgba, to_rgba_array
from matplotlib.typing import ColorType

from nx_neo._core.typing import Floats

OUTLIER = to_rgba("#b5b5b5")
MINOR = to_rgba("#b7c7d8")  # of the many small communities in an overview
OTHER = to_rgba("#e3d9c6")  # of communities that are not told apart

# Blue and orange come first, as the pair that colour-blind readers tell apart best.
_DISTINCT = (
    *("#2b7bba", "#f58518", "#3a9e47", "#d62f3a", "#8e62c4"),
    *("#f0cd2e", "#22bfcf", "#ee7fc0", "#8a5632", "#a5d64c"),
    *("#1b2f7a", "#ffb59a", "#0b6357", "#b01583", "#9cc7f5"),
    *("#8c8a12", "#701428", "#8fe3bd", "#d3b2f2", "#4d3cf0"),
)


def palette(k: int, colors: Sequence[ColorType] | None) -> Floats:
    """Return k rows of RGBA: the caller's colours, or ours."""
    if colors is None:
        # Steps of the golden ratio never repeat a hue, and keep successive ones far apart.
        step = np.arange(max(k - len(_DISTINCT), 0))
        hsv = [step * 0.618034 % 1, 0.75 - 0.3 * (step % 2), 0.95 - 0.17 * (step % 3)]
        return np.vstack([to_rgba_array(_DISTINCT), to_rgba_array(hsv_to_rgb(np.transpose(hsv)))])[
            :k
        ]
    for color in colors:
        if not is_color_like(color):
            raise ValueError(f"colors must hold matplotlib colours such as 'red', not {color!r}")
    return to_rgba_array([to_rgba(color) for color in colors])


def pale(colors: Floats) -> Floats:
    """Return the colours mixed with white, for what is in the background."""
    return colors + (1 - colors) * (0.55, 0.55, 0.55, 0)


def ink(background: Floats) -> str:
    """Return the text colour that reads best on this RGBA colour."""
    return "black" if background[:3] @ (0.299, 0.587, 0.114) > 0.58 else "white"
