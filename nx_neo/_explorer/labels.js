// Which labels of a view are written, and where. Lengths are in pixels, from the top left.
//
// A box is its centre, `left` and `top`, with half its width and height, `wide` and `high`.

const MOST_LABELS = 80;
const FEW_LABELS = 24; // that go beside small discs, where more would hide the picture
const LINE = 14;
// Directions from a disc to its label, best first: below, above, beside, and then those between.
const SIDES = [4, 12, 0, 8, 2, 6, 10, 14, 3, 5, 11, 13, 1, 7, 9, 15].map((i) =>
  [Math.cos, Math.sin].map((f) => f((i * Math.PI) / 8)),
);

const ruler = document.createElement("canvas").getContext("2d");

function measure(text, font, style = "normal") {
  ruler.font = `${style} 12px ${font}`;
  const lines = text.split("\n");
  const width = Math.max(...lines.map((line) => ruler.measureText(line).width));
  return { text, text_font_style: style, wide: width / 2 + 2, high: (LINE * lines.length) / 2 + 1 };
}

const apart = (a, b) =>
  Math.abs(a.left - b.left) > a.wide + b.wide || Math.abs(a.top - b.top) > a.high + b.high;

// The distance from a point to the nearest point of a box, and to the farthest.
const [nearest, farthest] = [-1, 1].map((sign) => (box, { left, top }) => {
  const dx = Math.abs(box.left - left) + sign * box.wide;
  const dy = Math.abs(box.top - top) + sign * box.high;
  return Math.hypot(Math.max(dx, 0), Math.max(dy, 0));
});

const shifted = (label, form, x_offset, y_offset) => ({
  ...label,
  ...form,
  border_line_color: label.color ?? null, // which says whose it is, between two discs
  x_offset,
  y_offset,
  left: label.left + x_offset,
  top: label.top + y_offset,
});

// A name goes below or above its node, and keeps off the earlier names and the foremost nodes.
function labelNodes(labels, font) {
  const taken = labels
    .slice(0, FEW_LABELS)
    .filter(({ radius }) => radius < LINE)
    .map(({ left, top, radius }) => ({ left, top, wide: radius / 2, high: radius / 2 }));
  const written = [];
  for (const label of labels) {
    if (written.length === MOST_LABELS) break;
    // Among small discs, nobody could tell whose a name is.
    if (label.radius < 9 && written.length >= FEW_LABELS) continue;
    const form = measure(label.text, font, label.bold ? "bold" : "normal");
    const box = [1, -1]
      .map((side) => shifted(label, form, 0, side * (label.radius + form.high + 1)))
      .find((spot) => taken.every((other) => apart(spot, other)));
    if (!box) continue;
    taken.push(box);
    written.push(box);
  }
  return written;
}

// A community gets the fullest of its `forms` that fits in it or beside it, and covers no other.
function labelCommunities(labels, discs, frame, font) {
  const written = [];
  const inFrame = ({ left, top, wide, high }) =>
    left > wide && left < frame.width - wide && top > high && top < frame.height - high;
  for (const [turn, label] of labels.entries()) {
    if (written.length === MOST_LABELS) break;
    const beside = turn < (label.isRing ? MOST_LABELS : FEW_LABELS);
    if (!beside && (label.isRing || label.radius < LINE)) continue;
    const forms = label.forms.map((text) => measure(text, font));
    // Only these discs are near enough for a label beside this one to cover them.
    const reach = label.radius + 2 * Math.max(...forms.map((f) => Math.hypot(f.wide, f.high))) + 3;
    const others = (beside ? discs : []).filter(
      ({ x, y, left, top, radius }) =>
        !(x === label.x && y === label.y && radius === label.radius) &&
        Math.hypot(left - label.left, top - label.top) < reach + radius,
    );
    const isFree = (box) =>
      written.every((other) => apart(box, other)) &&
      others.every((disc) => nearest(box, disc) > disc.radius + 1);
    const within = (form) =>
      [shifted(label, form, 0, 0)].filter((box) => farthest(box, label) < label.radius);
    const around = (form) => (beside ? spotsAround(label, form).filter(inFrame) : []);
    // The whole name, on one line or two, is better inside than beside. So is each shorter form.
    const box = [forms.slice(0, -2), ...forms.slice(-2).map((form) => [form])]
      .flatMap((alike) => [...alike.flatMap(within), ...alike.flatMap(around)])
      .find(isFree);
    if (box) written.push(box);
  }
  return written;
}

// The boxes that touch a disc from outside. For a ring, those across its rim come first.
function spotsAround(label, form) {
  const outside = SIDES.map(([dx, dy]) => {
    // A box touches with the middle of a side if it is straight across, and else with a corner.
    const [sx, sy] = [dx, dy].map((d) => Math.sign(Math.round(100 * d)));
    return [dx * (label.radius + 1) + sx * form.wide, dy * (label.radius + 1) + sy * form.high];
  });
  const onRim = label.isRing ? SIDES.map((side) => side.map((d) => d * label.radius)) : [];
  return [...onRim, ...outside].map(([x, y]) => shifted(label, form, x, y));
}
