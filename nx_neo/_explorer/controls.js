// Puts the views of views.js into the Bokeh models of page.py, and answers every event.

// Rows become the columns that the source already has.
function fill(source, rows) {
  const column = (field) => [field, rows.map((row) => (field in row ? row[field] : NaN))];
  source.data = Object.fromEntries(Object.keys(source.data).map(column));
}

// What the search finds. Where two things have one name, a node as it is shown wins.
function placesByName(study) {
  const { communities, nodes } = study;
  return new Map([
    ...range(0, communities.size.length).map((c) => [study.tag(c), { community: c }]),
    ...nodes.key.map((text, node) => [text, { node }]),
    ...nodes.name.map((text, node) => [text, { node }]),
  ]);
}

class Explorer {
  trail = [];

  constructor(models) {
    Object.assign(this, models);
    this.study = new Study(models.data);
    this.places = placesByName(this.study);
    // Short names come first, so that a name typed in full leads those that contain it.
    this.search.completions = [...this.places.keys()].sort((a, b) => a.length - b.length);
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

  // Write the labels that have room, so that zooming in shows more.
  label() {
    const { x_range, y_range, inner_width: width, inner_height: height } = this.plot;
    const scale = width / (x_range.end - x_range.start);
    const inPixels = (shape) => ({
      ...shape,
      left: (shape.x - x_range.start) * scale,
      top: (y_range.end - shape.y) * scale,
      radius: shape.radius * scale,
    });
    const inSight = this.view.labels
      .map(inPixels)
      .filter(({ left, top }) => left > 0 && left < width && top > 0 && top < height);
    const written = this.view.isMap
      ? labelCommunities(inSight, this.view.discs.map(inPixels), { width, height }, this.font)
      : labelNodes(inSight, this.font);
    fill(this.layers.labels, written);
  }

  tap({ x, y }) {
    const hit = (shape) => Math.hypot(shape.x - x, shape.y - y) <= shape.radius;
    const place = (this.view.discs.findLast(hit) ?? this.view.regions.find(hit))?.to;
    if (place) this.open(place);
  }

  find(text) {
    if (!text) return;
    const place = this.places.get(text) ?? this.places.get(text.trim());
    if (place) this.open(place);
    else if (!/^#[\d.]+$/.test(text)) this.caption.text = `No node is called “${text}”.`;
    else this.caption.text = `No community here is “${text}”. The first is ${this.study.tag(0)}.`;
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
