// Puts the views of views.js into the Bokeh models of page.py, and answers every event.

const MOST_LABELS = 80;
const FEW_LABELS = 24;
const LETTER = 6.8; // pixels: the width of a typical one
const LINE = 16;

// Rows become the columns that the source already has.
function fill(source, rows) {
  const column = (field) => [field, rows.map((row) => (field in row ? row[field] : NaN))];
  source.data = Object.fromEntries(Object.keys(source.data).map(column));
}

class Explorer {
  trail = [];

  constructor(models) {
    Object.assign(this, models);
    this.study = new Study(models.data);
    const { name } = this.study.nodes;
    this.nodeNamed = new Map(name.map((text, v) => [text, v]));
    // Short names come first, so that a name typed in full leads those that contain it.
    this.search.completions = [...name].sort((a, b) => a.length - b.length);
    this.open({ community: -1 });
  }

  open(place) {
    if (JSON.stringify(place) !== JSON.stringify(this.trail.at(-1))) this.trail.push(place);
    const view = (this.view = viewOf(this.study, place));
    view.labels.sort((a, b) => a.rank - b.rank);
    for (const [name, source] of Object.entries(this.layers)) {
      if (name !== "labels") fill(source, view[name]);
    }
    this.table.source.selected.indices = [];
    fill(this.table.source, view.rows);
    this.table.columns = this.columns.filter(({ field }) => view.columns.includes(field));
    this.heading.text = view.heading;
    this.caption.text = [...new Set([...view.notes, ...this.study.omitted])]
      .filter(Boolean)
      .join(" ");
    this.back.disabled = this.trail.length === 1;
    this.fit();
  }

  // Show the whole view, at one scale on both axes.
  fit() {
    const { plot, view } = this;
    const shapes = [...view.discs, ...view.regions];
    const axes = [
      ["x", plot.x_range, plot.inner_width, 160],
      ["y", plot.y_range, plot.inner_height, 50],
    ].map(([axis, range, pixels, margin]) => {
      const low = shapes.reduce((least, s) => Math.min(least, s[axis] - s.radius), Infinity);
      const high = shapes.reduce((most, s) => Math.max(most, s[axis] + s.radius), -Infinity);
      const scale = Math.max(pixels - margin, pixels / 2) / (high - low);
      return { range, pixels, middle: (low + high) / 2, scale };
    });
    const scale = Math.min(view.closest, ...axes.map((axis) => axis.scale));
    for (const { range, pixels, middle } of scale > 0 ? axes : []) {
      range.setv({ start: middle - pixels / scale / 2, end: middle + pixels / scale / 2 });
    }
    this.label();
  }

  // Write the labels that are in sight and touch no earlier one, so that zooming in shows more.
  label() {
    const { x_range, y_range, inner_width, inner_height } = this.plot;
    const scale = inner_width / (x_range.end - x_range.start);
    const inSight = this.view.labels
      .map((label) => ({
        ...label,
        left: (label.x - x_range.start) * scale,
        top: (y_range.end - label.y) * scale,
        radius: label.radius * scale,
      }))
      .filter(({ left, top }) => left > 0 && left < inner_width && top > 0 && top < inner_height);
    // Boxes that a label keeps off: the most important discs, and then the earlier labels.
    const taken = inSight
      .slice(0, FEW_LABELS)
      .filter(({ radius }) => radius < LINE)
      .map(({ left, top, radius }) => ({ left, top, wide: radius / 2, high: radius / 2 }));
    const written = [];
    for (const label of inSight) {
      const { left, top, radius, bold } = label;
      const [wide, high] = [(LETTER * (bold ? 1.15 : 1) * label.text.length) / 2 + 3, LINE / 2];
      const inside = label.inside && wide < 1.1 * radius;
      // Names of small discs would hide the picture, and nobody could tell whose they are.
      if ((label.inside ? !inside : radius < 9) && written.length >= FEW_LABELS) continue;
      const isFree = (shift) =>
        taken.every(
          (box) =>
            Math.abs(box.left - left) > box.wide + wide ||
            Math.abs(box.top - top - shift) > box.high + high,
        );
      const y_offset = (inside ? [0] : [1, -1].map((side) => side * (radius + high + 1))).find(
        isFree,
      );
      if (y_offset === undefined) continue;
      taken.push({ left, top: top + y_offset, wide, high });
      written.push({ ...label, y_offset, text_font_style: bold ? "bold" : "normal" });
      if (written.length === MOST_LABELS) break;
    }
    fill(this.layers.labels, written);
  }

  tap({ x, y }) {
    const hit = (shape) => Math.hypot(shape.x - x, shape.y - y) <= shape.radius;
    const place = (this.view.discs.findLast(hit) ?? this.view.regions.find(hit))?.to;
    if (place) this.open(place);
  }

  find(text) {
    if (!text) return;
    const node = this.nodeNamed.get(text);
    if (node === undefined) this.caption.text = `No node is called “${text}”.`;
    else this.open({ node });
    this.search.value = ""; // or the same name could not be searched for twice
  }

  answer(cause) {
    if (cause.event_name === "tap") this.tap(cause);
    else if (cause.event_name === "rangesupdate") this.label();
    else if (cause.origin === this.home) this.open({ community: -1 });
    else if (cause.origin === this.back) this.open(this.trail.splice(-2)[0]);
    else if (cause === this.search) this.find(cause.value);
    else if (cause === this.plot) this.fit();
    else if (cause.indices?.length) this.open(this.view.rows[cause.indices[0]].to);
  }
}

// The first event is that the plot has a size. Bokeh may load this module once for each early
// event, so the state is kept outside it.
export default (models, cause) => (globalThis.explorer ??= new Explorer(models)).answer(cause);
