// The home from above, and the agent's entity graph.
"use strict";

function homePanel(task) {
  const at = ([x, y]) => ({ left: `${100 * x}%`, top: `${100 * y}%` });
  const places = new Map(task.part.places.map((place) => [place.name, place])), steps = task.stepsOf();
  const candidates = new Set(task.candidates.flatMap(([, own]) => own));
  const right = task.candidates.find(([name]) => name === task.right)?.[1] ?? [];
  const kind = (name) => (right.includes(name) ? ".right" : "");
  const robot = el("i.robot");
  return {
    node: el("div.card.scrolls.home", {},
      el("div.plan", {},
        el("img", { src: `${task.folder}/plan.png`, alt: "The home from above" }),
        [...candidates].map((name) => el(`i.ring${kind(name)}`, { title: name, style: at(places.get(name).centre) })),
        robot),
      el("div", {},
        el("p.faint", {}, "Blue: the agent at this step. Green: the answer. Amber: the other candidates. The candidates: ",
          task.candidates.map(([name]) => name).join(", "), "."),
        el("ol.places", {}, [...places.keys()].map((name) => el(candidates.has(name) ? `li.candidate${kind(name)}` : "li", {}, name))))),
    showStep: (index) => Object.assign(robot.style, at(places.get((steps[index] ?? steps.at(-1)).at).stand)),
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

/** Edges that were learnt after the step `since` are marked as new. */
function drawTrees(roots, keys, since) {
  const ROW = 19, INDENT = 20, marks = [];
  let rows = 0;
  const draw = ({ name, state, edge, children }, depth) => {
    const x = 8 + depth * INDENT, y = ++rows * ROW - 8;
    const learnt = Number.isInteger(edge?.step);
    const how = edge && [edge.relation, edge.learnt, learnt && `step ${edge.step}`].filter(Boolean).map(asText).join(", ");
    marks.push(svg("g", { class: `${keys.has(name) ? "key" : ""} ${learnt ? "learnt" : ""} ${edge?.step > since ? "new" : ""}`, click: () => learnt && viewer.visit(edge.step) },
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

/** Only the branches that lead to one of `keys`. */
function pruned(nodes, keys) {
  return nodes.map((node) => ({ ...node, children: pruned(node.children, keys) })).filter((node) => keys.has(node.name) || node.children.length);
}

function graphPanel(task) {
  const graph = task.trace.findLast((event) => event.event === "graph"), roots = graph ? forestOf(graph) : [];
  if (!roots.length) return { node: el("p.card.faint", {}, "The agent traced no entity graph for this task, or an empty one.") };
  const keys = new Set([...task.things, ...task.candidates.flatMap(([name]) => name.split(" + "))]), known = new Set();
  const note = (node) => { known.add(node.name); node.children.forEach(note); };
  roots.forEach(note);
  const { tasks } = task.episode, since = tasks[tasks.findIndex(({ id }) => id === task.id) - 1]?.opens;
  const roomOf = (root) => asText(root.room || "no known room"), lacking = task.things.filter((name) => !known.has(name));
  const rooms = [...new Set(roots.map(roomOf))].sort().map((room) =>
    el("section", {}, el("h3", {}, room), drawTrees(roots.filter((root) => roomOf(root) === room), keys, since)));
  return {
    node: el("div.card.scrolls", {},
      el("p.faint", {}, runMark(viewer.run), "The agent's entity graph as this task began. The task's things and candidates are amber. ",
        since && "A blue dot marks what was learnt since the task before. ", "A click goes to the step that taught it."),
      el("div.rooms", {},
        el("section.own", {}, el("h3", {}, "Of this task"), drawTrees(pruned(roots, keys), keys, since),
          lacking.length > 0 && el("p.faint", {}, `Not in the graph: ${lacking.join(", ")}`)),
        el("div", {}, rooms))),
  };
}
