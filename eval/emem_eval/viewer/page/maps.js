// The home from above, and the agent's entity graph.
"use strict";

function homePanel(pair, twin) {
  const at = ([x, y]) => ({ left: `${100 * x}%`, top: `${100 * y}%` });
  const places = new Map(pair.places.map((place) => [place.name, place]));
  const candidates = new Set(twin.candidates.map(([, place]) => place));
  const right = twin.candidates.find(([name]) => name === twin.right)?.[1];
  const kind = (name) => (name === right ? ".right" : "");
  const robot = el("i.robot");
  return {
    node: el("div", {},
      el("p.faint", {}, "Blue: the agent at this step. Green: the answer. Amber: the other candidates. The candidates: ",
        twin.candidates.map(([name]) => name).join(", "), "."),
      el("div.plan", {},
        el("img", { src: `pairs/${pair.id}/plan.png`, alt: "The home from above" }),
        [...candidates].map((name) => el(`i.ring${kind(name)}`, { title: name, style: at(places.get(name).centre) })),
        robot),
      el("ol.places", {}, pair.places.map(({ name }) => el(candidates.has(name) ? `li.candidate${kind(name)}` : "li", {}, name)))),
    showStep: (index) => Object.assign(robot.style, at(places.get((twin.steps[index] ?? twin.steps.at(-1)).at).stand)),
  };
}

/** Trees of what is on or in what. A thing in a ring, or with two supports, is drawn once. */
function forestOf(graph) {
  const nodes = new Map();
  const node = (id) => nodes.get(asText(id)) ?? nodes.set(asText(id), { name: asText(id), children: [] }).get(asText(id));
  for (const given of list(graph.nodes).filter(Boolean)) Object.assign(node(given.id), { room: given.room, state: given.state });
  for (const edge of list(graph.edges).filter(Boolean)) {
    const thing = node(edge.source), support = node(edge.target);
    let above = support;
    while (above && above !== thing) above = above.support;
    if (above || thing.support) continue;
    Object.assign(thing, { support, edge });
    support.children.push(thing);
  }
  return [...nodes.values()].filter((each) => !each.support).sort((a, b) => b.children.length - a.children.length);
}

function drawTrees(roots, twin) {
  const ROW = 19, INDENT = 26, marks = [], keys = new Set([twin.target, ...twin.candidates.map(([name]) => name)]);
  let rows = 0;
  const draw = ({ name, state, edge, children }, depth) => {
    const x = 8 + depth * INDENT, y = ++rows * ROW - 8;
    const learnt = Number.isInteger(edge?.step);
    const how = edge && [edge.relation, edge.learnt, learnt && `step ${edge.step}`].filter(Boolean).map(asText).join(", ");
    marks.push(svg("g", { class: `${keys.has(name) ? "key" : ""} ${learnt ? "learnt" : ""}`, click: () => learnt && viewer.go(edge.step) },
      svg("circle", { cx: x, cy: y, r: 3.5 }),
      svg("text", { x: x + 9, y: y + 4 }, name, state && ` (${asText(state)})`, how && svg("tspan", { dx: 8 }, how))));
    for (const child of children) {
      const below = draw(child, depth + 1);
      marks.unshift(svg("path", { d: `M${x} ${y}V${below - 6}q0 6 6 6H${x + INDENT}` }));
    }
    return y;
  };
  roots.forEach((root) => draw(root, 0));
  return svg("svg", { width: 380, height: rows * ROW + 4, viewBox: `0 0 380 ${rows * ROW + 4}` }, marks);
}

function graphPanel(pair, twin) {
  const graph = eventsOf(twin, "graph").at(-1), roots = graph ? forestOf(graph) : [];
  if (!roots.length) return { node: el("p.faint", {}, "The agent traced no entity graph, or an empty one.") };
  const roomOf = (root) => asText(root.room || "no known room");
  const rooms = [...new Set(roots.map(roomOf))].sort().map((room) =>
    el("section", {}, el("h3", {}, room), drawTrees(roots.filter((root) => roomOf(root) === room), twin)));
  const about = "What the agent believed as the task began. The target and the candidates are amber; a click goes to the step that taught it.";
  return { node: el("div", {}, el("p.faint", {}, about), el("div.rooms", {}, rooms)) };
}
