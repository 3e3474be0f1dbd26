"""The Bokeh models of a page. They start empty, and the script fills them for each view."""

from importlib.resources import files
from typing import Any

from bokeh import events, models
from bokeh.core.properties import value
from bokeh.embed import file_html
from bokeh.layouts import column, row
from bokeh.models import widgets
from bokeh.plotting import figure
from bokeh.resources import Resources

_SCRIPTS = "views.js", "labels.js", "controls.js"
_FONT = "system-ui, sans-serif"
_TIP = '<div style="white-space: pre-line; max-width: 28em; font-size: 12px">@tip</div>'
_TEMPLATE = """
{% block postamble %}
<style>html { background: white } body { box-sizing: border-box; padding: 6px }</style>
{% endblock %}
"""


def write_page(data: dict[str, Any], title: str) -> str:
    """Return one HTML document that holds the data, the script and Bokeh itself."""
    plot, layers = _plot()
    parts: dict[str, Any] = {
        "plot": plot,
        "table": _table(),
        "back": widgets.Button(label="← Back", disabled=True),
        "home": widgets.Button(label="Overview"),
        "search": widgets.AutocompleteInput(
            placeholder="Find a node, or a community by its #",
            search_strategy="includes",
            case_sensitive=False,
            min_characters=1,
            max_completions=12,
            restrict=False,
            width=340,
        ),
        "heading": _text(font_size="16px", font_weight="600"),
        # A fixed height keeps the plot still from one view to the next.
        "caption": _text(color="#555", height="4em", overflow_y="auto"),
    }
    for name, model in (parts | layers).items():
        model.name = name
    code = "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    args = {**parts, "layers": layers, "columns": list(parts["table"].columns), "data": data}
    args["font"] = _FONT
    script = models.CustomJS(args=args, code=code, module=True)

    plot.js_on_event(events.Tap, script)
    plot.js_on_event(events.RangesUpdate, script)
    for side in "inner_width", "inner_height":
        plot.js_on_change(side, script)
    for button in "back", "home":
        parts[button].js_on_event(events.ButtonClick, script)
    parts["search"].js_on_change("value", script)
    parts["table"].source.selected.js_on_change("indices", script)

    bar = row(
        *(parts[x] for x in ("back", "home", "heading", "search")), sizing_mode="stretch_width"
    )
    body = row(plot, parts["table"], sizing_mode="stretch_both")
    root = column(bar, body, parts["caption"], sizing_mode="stretch_both")
    return file_html(root, Resources("inline", log_level="warn"), title, template=_TEMPLATE)


def _text(**styles: str) -> widgets.Div:
    return widgets.Div(
        render_as_text=True,
        disable_math=True,
        sizing_mode="stretch_width",
        styles={"font_family": _FONT, "overflow_wrap": "anywhere", **styles},
    )


def _plot() -> tuple[figure, dict[str, models.ColumnDataSource]]:
    """Return the plot, and the source of each of its layers, from the bottom up."""
    zoom = models.WheelZoomTool(zoom_on_axis=False)
    plot = figure(
        x_range=models.Range1d(start=-1, end=1),
        y_range=models.Range1d(start=-1, end=1),
        tools=[models.PanTool(), zoom],
        active_scroll=zoom,
        toolbar_location=None,
        x_axis_type=None,
        y_axis_type=None,
        outline_line_color=None,
        min_border=0,
        lod_threshold=None,
        stylesheets=[".bk-Canvas { --outline-width: 0 }"],
        sizing_mode="stretch_both",
    )
    layers = {}

    def layer(name: str, glyph: Any, fields: str, **style: Any) -> Any:
        # Each field reads the column of its own name, which is what the script relies on.
        layers[name] = models.ColumnDataSource({field: [] for field in fields.split()})
        return glyph(**{field: field for field in fields.split()}, source=layers[name], **style)

    disc = "x y radius fill_color line_color"
    layer("regions", plot.circle, disc)
    layer("lines", plot.quadratic, "x0 y0 x1 y1 cx cy line_color line_width line_alpha line_dash")
    discs = layer("discs", plot.circle, f"{disc} line_width")
    layer("slices", plot.wedge, "x y radius start_angle end_angle fill_color", line_color=None)
    layer(
        "labels",
        plot.text,
        "x y text x_offset y_offset text_font_style border_line_color",
        text_align="center",
        text_baseline="middle",
        text_font=value(_FONT),
        text_font_size="12px",
        text_color="#111",
        background_fill_color="white",
        background_fill_alpha=0.8,
        text_line_height=1.1,
        padding=1,
        border_radius=3,
    )
    layers["discs"].data["tip"] = []
    # Of a disc and the rings around it, the tooltip is that of the smallest, which a click opens.
    hover = models.HoverTool(
        renderers=[discs], tooltips=_TIP, point_policy="follow_mouse", sort_by="radius", limit=1
    )
    plot.add_tools(hover)
    return plot, layers


def _table() -> widgets.DataTable:
    """Return a table with every column that a view may list."""
    whole = widgets.NumberFormatter(format="0,0", text_align="right", nan_format="")
    share = widgets.NumberFormatter(format="0.00", text_align="right", nan_format="")
    text = widgets.StringFormatter()
    kinds = {
        "community": (text, 200),
        "node": (text, 130),
        "size": (whole, 55),
        "conductance": (share, 90),
        "strength": (share, 65),
        "confidence": (share, 80),
        "communities": (whole, 90),
    }
    return widgets.DataTable(
        source=models.ColumnDataSource({field: [] for field in kinds}),
        columns=[
            widgets.TableColumn(field=field, title=field, formatter=formatter, width=width)
            for field, (formatter, width) in kinds.items()
        ],
        index_position=None,
        reorderable=False,
        width=340,
        sizing_mode="stretch_height",
        stylesheets=[".slick-row { cursor: pointer }"],
    )
