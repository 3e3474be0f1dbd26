"""The picture of communities that change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from nx_neo._core.extras import require
from nx_neo._input.arguments import whole_number
from nx_neo._input.sequences import check_by_stream, check_tracked, read_times
from nx_neo._plot.flow_layout import Flow, largest_streams, place_bars

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType


def draw_flow(
    tracked: nx.DiGraph,
    ax: Axes | None = None,
    *,
    times: Iterable[object] | None = None,
    names: Mapping[Any, object] | None = None,
    colors: Mapping[int, ColorType] | None = None,
    max_labels: int = 20,
    max_streams: int = 50,
) -> Axes:
    """Draw the alluvial diagram of a sequence of covers, or of the levels of a hierarchy.

    Each cover is a column, and each community a bar as tall as it has members. A ribbon is as wide
    as the nodes that pass along it. Each stream has one colour, and a dotted line carries it across
    the covers that it skips. Needs the extra ``plot``.

    Parameters
    ----------
    tracked : networkx.DiGraph
        From `track_communities`, or a subgraph of that.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default the current axes, or a new figure if none is open.
    times : list, optional
        A name for each cover, such as its year. By default its position.
    names : dict, optional
        Names by stream, in place of its number. A key ``(t, j)`` names that one community.
    colors : dict, optional
        Matplotlib colours by stream. Other streams have the colours of their numbers as `ids` in
        `draw_communities`.
    max_labels : int
        How many of the largest streams to label with their name and size, room permitting.
    max_streams : int
        How many streams to draw, by their greatest size. A caption says if there are more.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn into. Nothing is shown or saved.

    See Also
    --------
    track_communities

    Examples
    --------
    >>> import nx_neo
    >>> tracked = nx_neo.track_communities([[{1, 2, 3, 4, 5}], [{1, 2}, {3, 4, 5}]])
    >>> ax = nx_neo.draw_flow(tracked, times=[2023, 2024], names={1: "rebels"})
    >>> [text.get_text() for text in ax.texts]
    ['#0 (5)', '#0 (3)', 'rebels (2)']
    """
    require("matplotlib.pyplot", "plot", "draw_flow")
    from matplotlib.axes import Axes

    from nx_neo._plot import flow as marks
    from nx_neo._plot.colors import colors_of_ids, palette

    check_tracked(tracked)
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes or None, not {type(ax).__name__}")
    check_by_stream("names", names)
    check_by_stream("colors", colors)
    colors = colors or {}
    chosen = dict(zip(colors, palette(len(colors), list(colors.values())), strict=True))
    times = read_times(times, max((t + 1 for t, _ in tracked), default=0))
    max_labels = whole_number("max_labels", max_labels, 0)
    max_streams = whole_number("max_streams", max_streams, 1)

    ax = ax or marks.wide_axes(len(times))
    streams = largest_streams(tracked)
    if not streams:
        ax.set_axis_off()
        return ax
    flow = Flow.of(tracked, set(streams[:max_streams]))
    y, rgba = place_bars(flow), colors_of_ids(flow.stream)
    for stream, color in chosen.items():
        rgba[flow.stream == stream] = color
    labels = marks.choose_labels(flow, names or {}, max_labels)
    marks.draw_streams(ax, flow, y, rgba, marks.set_view(ax, flow, y, labels, times))
    marks.draw_gaps(ax, flow, y, rgba)
    marks.draw_labels(ax, flow, y, labels)
    if len(streams) > max_streams:
        ax.set_xlabel(f"The largest {max_streams:,} of {len(streams):,} streams", fontsize="small")
    return ax
