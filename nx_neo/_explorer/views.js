// What each view shows: rows for the layers of the plot and for the table. Nothing here draws.
//
// A place is {community}, {node} or {outliers: true}. Community -1 is the overview.

const MOST_NODES = 3000; // in one view
const MOST_EDGES = 10000;
const MOST_AROUND = 24; // communities around a node
const NEIGHBOURS = 8; // communities that are named beside the members of one
const MOST_LISTED = 8; // memberships in a tooltip
const NODE = 0.3; // radius; neighbouring nodes are about 1.5 apart

const range = (start, stop) => Array.from({ length: stop - start }, (_, i) => start + i);
const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
// Long names often differ at their ends, so it is the middle that goes.
function short(text, most = 22) {
  const [letters, tail] = [[...text], Math.floor(most / 3)];
  if (letters.length <= most) return text;
  return `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}
const pale = (color, alpha) =>
  `rgb(${[1, 3, 5].map((i) => Math.round(255 - alpha * (255 - parseInt(color.slice(i, i + 2), 16))))})`;

// The tables of the page, with the look-ups that would only make the file larger.
class Study {
  constructor(data) {
    Object.assign(this, data);
    const { communities, members, nodes } = this;
    this.children = new Map(range(-1, communities.size.length).map((c) => [c, []]));
    this.held = nodes.name.map(() => []); // each node's memberships
    this.owner = []; // each membership's community
    this.start = []; // each community's first membership
    this.rank = []; // by size, among its siblings
    this.firstLeader = [0]; // each community's place in `leaders`
    for (const [c, size] of communities.size.entries()) {
      this.rank.push(this.children.get(communities.parent[c]).push(c) - 1);
      this.start.push(this.owner.length);
      this.firstLeader.push(this.firstLeader[c] + this.leaders.count[c]);
      for (let i = 0; i < size; i++) {
        this.held[members.node[this.owner.length]].push(this.owner.length);
        this.owner.push(c);
      }
    }
    this.outliers = range(0, nodes.name.length).filter((v) => !this.held[v].length);
  }

  isLeaf = (c) => c >= 0 && !this.children.get(c).length;
  leavesOf = (v) => this.held[v].filter((m) => this.isLeaf(this.owner[m]));
  descendants = (c) => this.children.get(c).flatMap((d) => [d, ...this.descendants(d)]);
  edges = (v) => range(this.nodes.start[v], this.nodes.start[v + 1]);
  memberships = (c, most = Infinity) =>
    range(this.start[c], this.start[c] + Math.min(this.communities.size[c], most));
  leaderNames = (c) =>
    range(this.firstLeader[c], this.firstLeader[c + 1]).map((i) =>
      short(this.nodes.name[this.leaders.node[i]]),
    );

  // The overview starts with the colours of the figures. Further down, siblings take turns.
  color(c) {
    const turn = this.communities.level[c] ? this.rank[c] : this.communities.number[c];
    return this.colors.distinct[turn % this.colors.distinct.length];
  }

  tag(c) {
    const { level, number } = this.communities;
    return this.levels > 1 ? `#${level[c]}.${number[c]}` : `#${number[c]}`;
  }

  // The name that the caller gave, or else those of two leaders.
  nameParts(c) {
    const { level, number } = this.communities;
    const given = level[c] === this.levels - 1 ? this.names[number[c]] : null;
    return typeof given === "string" ? [given] : this.leaderNames(c).slice(0, 2);
  }

  name = (c) => this.nameParts(c).join(", ");

  title = (c) => `${this.tag(c)}: ${this.name(c)}`;

  path(c) {
    const parent = this.communities.parent[c];
    return parent < 0 ? "" : `${this.path(parent)}${this.tag(parent)} › `;
  }

  size(c) {
    const [here, whole] = [this.communities.size[c], this.communities.whole[c]];
    return (here < whole ? `${here.toLocaleString("en")} of ` : "") + count(whole, "member");
  }

  // The node as the graph has it, if its label hides that.
  key(v) {
    const [name, key] = [this.nodes.name[v], this.nodes.key[v]];
    return key === undefined || key === name || name.endsWith(`(${key})`) ? "" : short(key, 200);
  }

  communityTip(c) {
    const parts = this.children.get(c).length;
    return [
      this.title(c),
      this.size(c) + (parts ? `, in ${count(parts, "part")}` : ""),
      `conductance ${this.communities.conductance[c].toFixed(2)}`,
      `leading members: ${this.leaderNames(c).join(", ")}`,
    ].join("\n");
  }

  nodeTip(v) {
    const { strength, confidence } = this.members;
    const held = this.leavesOf(v).sort((a, b) => strength[b] - strength[a]);
    const rows = held.slice(0, MOST_LISTED).map((m) => {
      const sure = Number.isNaN(confidence[m]) ? "" : `, confidence ${confidence[m].toFixed(2)}`;
      return `${this.title(this.owner[m])} – strength ${strength[m].toFixed(2)}${sure}`;
    });
    if (held.length > MOST_LISTED) rows.push(`and ${held.length - MOST_LISTED} more`);
    const name = `${short(this.nodes.name[v], 200)} (${count(this.nodes.degree[v], "neighbour")})`;
    return [name, this.key(v), this.nodes.note[v], ...rows].filter(Boolean).join("\n");
  }
}

// A view while it is put together. A label belongs to the disc with its x, y and radius, and the
// lowest rank is placed first. A disc comes after the rings that it lies in.
class View {
  regions = [];
  lines = [];
  discs = [];
  slices = [];
  labels = [];
  rows = [];
  notes = [];
  isMap = false; // whether the discs are communities, and not nodes
  closest = 75; // pixels for a unit of length, at most

  constructor(study, heading, columns) {
    Object.assign(this, { study, heading, columns });
  }

  // Only the `named` communities are told apart, as a reader cannot match more colours.
  addNode({ v, x, y, rank, radius = NODE }, named) {
    const { study } = this;
    const own = study.leavesOf(v).map((m) => study.owner[m]);
    const colors = own.filter((c) => named.has(c)).map((c) => named.get(c));
    if (colors.length < own.length) colors.push(study.colors.other);
    const line_color = own.length > 1 ? "#262626" : "white";
    const fill_color = colors[0] ?? study.colors.outlier;
    const style = { fill_color, line_color, line_width: 1.5 };
    const disc = { x, y, radius, ...style, tip: study.nodeTip(v), to: { node: v } };
    this.discs.push(disc);
    const angle = (i) => Math.PI / 2 + (2 * Math.PI * i) / colors.length;
    for (const [i, fill_color] of colors.length > 1 ? colors.entries() : []) {
      this.slices.push({
        x,
        y,
        radius,
        fill_color,
        start_angle: angle(i),
        end_angle: angle(i + 1),
      });
    }
    this.labels.push({ x, y, radius, rank, text: short(study.nodes.name[v]) });
    return disc;
  }

  addLine(a, b, style, bend = 0) {
    const cx = (a.x + b.x) / 2 + bend * (b.y - a.y);
    const cy = (a.y + b.y) / 2 - bend * (b.x - a.x);
    this.lines.push({ x0: a.x, y0: a.y, x1: b.x, y1: b.y, cx, cy, line_dash: "solid", ...style });
  }

  // The colour of a line. A negative one looks the same wherever it is.
  stroke(line_color, negative) {
    if (!negative) return { line_color };
    this.notes.push("Dashed red lines are negative.");
    return { line_color: this.study.colors.negative, line_dash: "dashed" };
  }

  // `drawn` maps nodes to their discs, the best connected first, so it is their edges that are kept.
  addEdges(drawn, line_color, opacity = 1) {
    const { neighbour, negative } = this.study.nodes;
    const pairs = [...drawn.keys()].flatMap((v) =>
      this.study
        .edges(v)
        .filter((e) => neighbour[e] > v && drawn.has(neighbour[e]))
        .map((e) => [v, e]),
    );
    const room = Math.max(MOST_EDGES - this.lines.length, 0);
    const line_alpha = opacity * Math.min(Math.max(6 / Math.sqrt(pairs.length), 0.06), 0.5);
    for (const [v, e] of pairs.slice(0, room)) {
      const style = { ...this.stroke(line_color, negative[e]), line_alpha, line_width: 1 };
      this.addLine(drawn.get(v), drawn.get(neighbour[e]), style);
    }
    if (pairs.length > room) this.notes.push(`Only ${count(MOST_EDGES, "edge")} are drawn.`);
  }

  // The first `most` members of a community, or of nodes without one, around the origin.
  spots({ community, loose }, most) {
    const { members } = this.study;
    const all = loose?.length ?? this.study.communities.size[community];
    if (all > most) this.notes.push(`Only the first ${count(most, "node")} of a group are drawn.`);
    const sunflower = (i, turn) => 0.85 * Math.sqrt(i + 0.5) * turn(2.39996 * i);
    const spots = loose
      ? loose
          .slice(0, most)
          .map((v, i) => ({ v, x: sunflower(i, Math.cos), y: sunflower(i, Math.sin) }))
      : this.study
          .memberships(community, most)
          .map((m) => ({ v: members.node[m], x: members.x[m], y: members.y[m] }));
    for (const [rank, spot] of spots.entries()) spot.rank = rank;
    return { spots, radius: Math.max(...spots.map(({ x, y }) => Math.hypot(x, y))) + 1 };
  }
}

// The children of a parent, each with all that lies inside it.
function mapView(study, parent) {
  const { communities, lines } = study;
  const heading = parent < 0 ? study.heading : study.path(parent) + study.title(parent);
  const view = new View(study, heading, ["community", "size", "conductance"]);
  view.isMap = true;
  const children = study.children.get(parent);
  const at = (c) => ({ x: communities.x[c], y: communities.y[c], radius: communities.radius[c] });
  const disc = (c, color, leaf, ring, line_width) => ({
    ...at(c),
    fill_color: pale(color, study.isLeaf(c) ? leaf : ring),
    line_color: study.isLeaf(c) ? null : color,
    line_width,
    tip: study.communityTip(c),
    to: { community: c },
  });
  for (const c of children) {
    const [color, to] = [study.color(c), { community: c }];
    const tint = study.rank[c] < study.colors.distinct.length ? 1 : 0.4; // the largest stand out
    view.discs.push(disc(c, color, tint, 0.13, 1.5));
    for (const d of study.descendants(c)) view.discs.push(disc(d, color, tint, 0.28, 0.5));
    const parts = study.nameParts(c).map((part) => short(part, 30));
    view.labels.push({
      ...at(c),
      rank: study.rank[c],
      forms: [...new Set([parts.join(", "), parts.join("\n"), parts[0], study.tag(c)])],
      color,
      isRing: !study.isLeaf(c),
    });
    const [size, conductance] = [communities.size[c], communities.conductance[c]];
    view.rows.push({ community: study.title(c), size, conductance, to });
  }

  const drawn = range(0, lines.a.length).filter((i) => communities.parent[lines.a[i]] === parent);
  const [widest, line_alpha] = drawn.length > 100 ? [2.5, 0.25] : [5, 0.55];
  for (const i of drawn) {
    const color = lines.shared[i] ? study.colors.shared : study.colors.edgesOnly;
    const style = {
      ...view.stroke(color, lines.negative[i]),
      line_width: Math.max(
        widest * Math.sqrt(lines.strength[i] / lines.strength[drawn.at(-1)]),
        0.7,
      ),
      line_alpha,
    };
    view.addLine(at(lines.a[i]), at(lines.b[i]), style, 0.2);
  }

  const inside = new Set(
    children.flatMap((c) => study.memberships(c)).map((m) => study.members.node[m]),
  );
  const rest = (parent < 0 ? study.nodes.name.length : communities.size[parent]) - inside.size;
  view.notes.push(
    `${count(children.length, "community", "communities")} of ${count(inside.size, "node")}` +
      `${rest ? `, and ${count(rest, "node")} in none of them` : ""}.`,
    "Click one to open it; drag and scroll to move.",
  );
  if (children.length > study.islandsPast) {
    view.notes.push("The islands are an aid to the eye, not a finding.");
  }
  if (drawn.length) {
    view.notes.push(
      "Lines are the strongest ties: grey for shared nodes, ochre for edges only.",
      `The widest: ${lines.text[drawn.at(-1)]}.`,
    );
  }
  if (parent < 0 && rest)
    view.rows.push({ community: "outliers", size: rest, to: { outliers: true } });
  return view;
}

// Each community in its own colour, unless an earlier one has that.
function nameColors(study, shown) {
  const named = new Map();
  for (const c of shown) {
    const taken = new Set(named.values());
    const free = [study.color(c), ...study.colors.distinct].find((color) => !taken.has(color));
    named.set(c, free ?? study.color(c));
  }
  return named;
}

// The members of a community, beside the communities that they are shared with.
function membersView(study, c) {
  const { communities, members, nodes } = study;
  const sure = !Number.isNaN(members.confidence[study.start[c]]);
  const columns = ["node", "strength", ...(sure ? ["confidence"] : []), "communities"];
  const view = new View(study, study.path(c) + study.title(c), columns);
  const shared = new Map();
  for (const m of study.memberships(c)) {
    const [node, held] = [members.node[m], study.leavesOf(members.node[m])];
    for (const d of held.map((other) => study.owner[other]))
      shared.set(d, (shared.get(d) ?? 0) + 1);
    const [strength, confidence] = [members.strength[m], members.confidence[m]];
    view.rows.push({
      node: nodes.name[node],
      strength,
      confidence,
      communities: held.length,
      to: { node },
    });
  }
  shared.delete(c);
  const others = [...shared.keys()]
    .sort((a, b) => shared.get(b) - shared.get(a))
    .slice(0, NEIGHBOURS);
  const named = nameColors(study, [c, ...others]);

  const { spots, radius } = view.spots({ community: c }, MOST_NODES);
  view.addEdges(new Map(spots.map((spot) => [spot.v, view.addNode(spot, named)])), named.get(c));
  const step = Math.max(radius / 4, 1);
  for (const [i, d] of others.entries()) {
    const at = {
      x: radius + 1.5 * step,
      y: ((others.length - 1) / 2 - i) * step,
      radius: step / 7,
    };
    const tip = `${study.communityTip(d)}\n${count(shared.get(d), "member")} shared with ${study.tag(c)}`;
    view.discs.push({
      ...at,
      fill_color: named.get(d),
      line_color: null,
      line_width: 0,
      tip,
      to: { community: d },
    });
    view.labels.push({ ...at, rank: -1, text: short(study.name(d), 22), bold: true });
  }
  view.notes.unshift(
    `${study.size(c)}, conductance ${communities.conductance[c].toFixed(2)}.`,
    "Click a node to see all its communities.",
    others.length ? "A pie is shared with the communities on the right." : "",
    shared.size > others.length ? `Beige stands for ${shared.size - others.length} more.` : "",
  );
  return view;
}

// One node amid its communities, and its neighbours that are in none of those.
function nodeView(study, v) {
  const { communities, members, owner } = study;
  const held = [...study.held[v]].sort(
    (a, b) =>
      communities.level[owner[b]] - communities.level[owner[a]] ||
      members.strength[b] - members.strength[a],
  );
  const sure = held.some((m) => !Number.isNaN(members.confidence[m]));
  const columns = ["community", "strength", ...(sure ? ["confidence"] : [])];
  const view = new View(study, short(study.nodes.name[v], 200), columns);
  view.rows = held.map((m) => ({
    community: study.title(owner[m]),
    strength: members.strength[m],
    confidence: members.confidence[m],
    to: { community: owner[m] },
  }));

  const own = held.map((m) => owner[m]).filter(study.isLeaf);
  const named = nameColors(study, own.slice(0, MOST_AROUND));
  const edgeTo = new Map(study.edges(v).map((e) => [study.nodes.neighbour[e], e]));
  const loose = [...edgeTo.keys()].filter((u) => !study.held[u].some((m) => named.has(owner[m])));
  const groups = [...named.keys()].map((community) => ({ community }));
  if (loose.length) groups.push({ loose });
  const clouds = groups.map((group) => view.spots(group, Math.floor(MOST_NODES / groups.length)));

  // On a circle of this radius, each cloud has an angle of its own.
  const angles = (distance) => clouds.map(({ radius }) => 2 * Math.asin((radius + 0.7) / distance));
  const total = (distance) => angles(distance).reduce((a, b) => a + b, 0);
  let distance = Math.max(0, ...clouds.map(({ radius }) => radius)) + 3;
  while (total(distance) > 2 * Math.PI) distance *= 1.05;
  const center = view.addNode(
    { v, x: 0, y: 0, rank: -2, radius: Math.max(2 * NODE, distance / 14) },
    named,
  );
  const shares = angles(distance).map((angle) => (2 * Math.PI * angle) / total(distance));
  let turn = Math.PI + (shares[0] ?? 0) / 2;
  for (const [i, { spots, radius }] of clouds.entries()) {
    const { community } = groups[i];
    const [x, y] = [Math.cos, Math.sin].map((f) => distance * f(turn - shares[i] / 2));
    turn -= shares[i];
    const color = named.get(community) ?? study.colors.outlier;
    const [text, to] = groups[i].loose
      ? ["other neighbours"]
      : [study.name(community), { community }];
    view.regions.push({ x, y, radius, fill_color: pale(color, 0.1), line_color: color, to });
    view.labels.push({ x, y, radius, rank: -1, text: short(text, 34), bold: true });
    const drawn = new Map(
      spots
        .filter((s) => s.v !== v)
        .map((s) => [s.v, view.addNode({ ...s, x: x + s.x, y: y + s.y }, named)]),
    );
    view.addEdges(drawn, color, 0.4);
    for (const [u, disc] of drawn) {
      if (!edgeTo.has(u)) continue;
      const stroke = view.stroke(color, study.nodes.negative[edgeTo.get(u)]);
      view.addLine(center, disc, { ...stroke, line_alpha: 0.55, line_width: 1 });
    }
  }
  const finest = study.levels > 1 ? " at the finest level" : "";
  view.notes.unshift(
    `In ${own.length ? count(own.length, "community", "communities") : "no community"}${finest},`,
    `with ${count(study.nodes.degree[v], "neighbour")}.`,
    own.length > MOST_AROUND ? `The strongest ${MOST_AROUND} are drawn; the table has all.` : "",
    [study.key(v), study.nodes.note[v]].filter(Boolean).join("\n").replaceAll("\n", "; "),
  );
  return view;
}

function outliersView(study) {
  const view = new View(study, "Outliers", ["node"]);
  const { spots } = view.spots({ loose: study.outliers }, MOST_NODES);
  const drawn = new Map(spots.map((spot) => [spot.v, view.addNode(spot, new Map())]));
  view.addEdges(drawn, study.colors.outlier);
  view.rows = study.outliers.map((node) => ({ node: study.nodes.name[node], to: { node } }));
  view.notes.unshift(`${count(study.outliers.length, "node")} in no community.`);
  return view;
}

function viewOf(study, { community, node, outliers }) {
  if (outliers) return outliersView(study);
  if (node !== undefined) return nodeView(study, node);
  // A parent of one child with the same members would be a click that shows nothing new.
  const [children, { size }] = [study.children.get(community), study.communities];
  if (children.length === 1 && size[children[0]] === size[community]) {
    return viewOf(study, { community: children[0] });
  }
  return study.isLeaf(community) ? membersView(study, community) : mapView(study, community);
}
