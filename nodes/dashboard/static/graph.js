// The graph: a diagram of who feeds whom, and each node's health with its inputs' figures.

import { $, count, element, shape } from "./dom.js";

const BOX = { width: 108, height: 34, gap: 34 };
const LANE = 9;
const LONGEST_NAME = 12;

let latest = [],
  picked = null,
  drawn = "",
  inSight = false;

new IntersectionObserver((entries) => {
  inSight = entries.at(-1).isIntersecting;
  showGraph(latest);
}).observe($("nodes"));

export function showGraph(nodes) {
  latest = nodes;
  drawDiagram();
  if (inSight || !$("nodes").firstChild) $("nodes").replaceChildren(...inOrder(nodes).map(nodeCard));
}

function nodeCard({ name, type, state, status, restarts, refused, edges }) {
  const mishaps = [restarts && `restarted ${restarts}×`, refused && `refused ${count(refused)}`].filter(
    Boolean,
  );
  const row = (tag, cells, attributes = {}) =>
    element("tr", attributes, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = edges.map(({ topic, publisher, rate, delay, lost, skipped }) =>
    row("td", [topic, rate.toFixed(1), rate ? (1000 * delay).toFixed(2) : "–", count(lost), count(skipped)], {
      title: `${topic}, from ${publisher}`,
      class: lost ? "losing" : "",
    }),
  );
  return element(
    "article",
    { class: "node", "data-state": state },
    element("div", { class: "spread" }, element("h3", { title: type }, name), element("span", {}, state)),
    element("p", {}, status),
    element("p", { class: "losing" }, mishaps.join(", ")),
    rows.length ? element("table", {}, row("th", ["Input", "Hz", "ms", "Lost", "Skipped"]), ...rows) : "",
  );
}

const isViewer = (node) => node.edges.some((edge) => edge.topic === "health");

// Feeders before their readers, starting from whoever feeds most. Viewers such as the dashboard come last.
function inOrder(nodes) {
  const workers = nodes.filter((node) => !isViewer(node));
  const readers = (source) =>
    workers.filter((node) => node.edges.some((edge) => edge.publisher === source.name));
  const seen = new Set(),
    order = [];
  const reach = (node) => {
    const found = new Set([node]);
    for (const each of found) for (const reader of readers(each)) if (!seen.has(reader)) found.add(reader);
    return found.size;
  };
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    readers(node)
      .sort((a, b) => reach(a) - reach(b))
      .forEach(visit); // The longest chain ends up first.
    order.unshift(node);
  };
  workers.toSorted((a, b) => readers(b).length - readers(a).length).forEach(visit);
  return [...order, ...nodes.filter(isViewer)];
}

// One link for each pair of nodes. Those that run forwards get lanes above the row, and the rest below.
function linksOf(nodes) {
  const links = nodes.flatMap((reader, to) =>
    nodes.flatMap((publisher, from) => {
      const edges = reader.edges.filter((edge) => edge.publisher === publisher.name);
      if (!edges.length || from === to) return [];
      const kinds = {
        viewing: isViewer(reader),
        picked: [reader.name, publisher.name].includes(picked),
        losing: edges.some((edge) => edge.lost),
      };
      const topics = edges.map((edge) => edge.topic).join(", ");
      return [
        {
          from,
          to,
          topics,
          kind: Object.keys(kinds)
            .filter((kind) => kinds[kind])
            .join(" "),
          lane: 0,
        },
      ];
    }),
  );
  const span = ({ from, to }) => [Math.min(from, to), Math.max(from, to)];
  links.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  for (const link of links.filter(({ from, to }) => to !== from + 1)) {
    const [low, high] = span(link),
      side = link.to > link.from ? -1 : 1;
    const clashes = (other) =>
      other.lane === link.lane && other !== link && span(other)[0] < high && span(other)[1] > low;
    do link.lane += side;
    while (links.some(clashes));
  }
  return links;
}

function drawDiagram() {
  const nodes = inOrder(latest),
    links = linksOf(nodes);
  const summary = JSON.stringify([links, nodes.map((node) => [node.name, node.state])]);
  if (summary === drawn) return;
  drawn = summary;
  const lanes = [0, ...links.map((link) => link.lane)];
  const top = LANE * (Math.min(...lanes) - 1) - 2,
    bottom = BOX.height + LANE * (Math.max(...lanes) + 1) + 2;
  const width = Math.max(left(nodes.length) - BOX.gap + 2, 0),
    height = bottom - top;
  const diagram = $("diagram");
  diagram.setAttribute("viewBox", `-1 ${top} ${width} ${height}`);
  Object.assign(diagram.style, { maxWidth: `${1.15 * width}px`, minWidth: `${0.8 * width}px` });
  diagram.replaceChildren(...links.map(arrow), ...nodes.map(box));
}

const left = (index) => index * (BOX.width + BOX.gap);

function arrow({ from, to, lane, topics, kind }) {
  let d = `M${left(from) + BOX.width} ${BOX.height / 2}H${left(to) - 1}m-5 -4l5 4l-5 4`;
  if (lane) {
    const side = Math.sign(lane),
      way = -side,
      edge = side > 0 ? BOX.height : 0,
      y = edge + LANE * (lane + side);
    const inset = Math.max(BOX.width / 2 - 8 * Math.abs(lane), 4); // Outer lanes land nearer the middle.
    const [start, end] = [left(from) + way * inset, left(to) - way * inset].map((x) => x + BOX.width / 2);
    d = `M${start} ${edge}V${y - 6 * side}Q${start} ${y} ${start + 6 * way} ${y}H${end - 6 * way}`;
    d += `Q${end} ${y} ${end} ${y - 6 * side}V${edge + side}m-3 ${4 * side}l3 ${-4 * side}l3 ${4 * side}`;
  }
  return shape("path", { d, class: kind }, shape("title", {}, topics));
}

function box({ name, state }, index) {
  return shape(
    "g",
    { transform: `translate(${left(index)})`, "data-state": state, "data-name": name },
    shape("title", {}, `${name}: ${state}`),
    shape("rect", { width: BOX.width, height: BOX.height, rx: 7 }),
    shape("circle", { cx: 14, cy: BOX.height / 2, r: 4 }),
    shape(
      "text",
      { x: 24, y: BOX.height / 2 + 4 },
      name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name,
    ),
  );
}

$("diagram").onpointermove = $("diagram").onpointerleave = ({ target }) => {
  picked = target.closest("g")?.dataset.name;
  drawDiagram();
};
