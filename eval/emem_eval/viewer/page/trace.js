// Each write, query, piece of evidence, prompt and reply. Any agent may write a trace, so no shape is assumed.
"use strict";

const STEP_FIELDS = ["step", "steps", "asked", "skipped"];
const OPEN_AT_FIRST = ["evidence", "error"];
const filled = (fields) => Object.entries(fields).filter(([, value]) => value != null && value.length !== 0);
const hiddenKinds = new Set(["write", "perceived"]);

function gist(event) {
  const { event: kind, ...fields } = event;
  const gists = new Map([
    ["write", () => `steps ${stepsIn(event).join(", ") || "none"}  ${list(event.notes).map(asText).join(" ")}`],
    ["evidence", () => `${plural(stepsIn(event).length, "step")}, ${asText(event.tokens ?? "?")} tokens`],
    ["call", () => `${asText(event.purpose)}${event.repair ? " (repair)" : ""} → ${asText(event.reply)}`],
    ["plan", () => `${list(event.actions).map(asText).join(" → ")} (${asText(event.reason)})`],
    ["move", () => `${asText(event.action)}: ${asText(event.feedback)}`],
    ["graph", () => `${plural(list(event.nodes).length, "node")}, ${plural(list(event.edges).length, "edge")}`],
    ["error", () => asText(event.traceback).trim().split("\n").at(-1)],
  ]);
  const plain = () => filled(fields).map(([name, value]) => `${name}: ${[value].flat().map(asText).join(", ")}`).join(" · ");
  return (gists.get(kind) ?? plain)().slice(0, 300);
}

function field(task, name, value) {
  const steps = [value].flat();
  if (STEP_FIELDS.includes(name) && steps.every(Number.isInteger)) return steps.map((index) => stepButton(task, index));
  if (Array.isArray(value)) return el("pre", {}, value.map(asText).join("\n"));
  return typeof value === "string" ? el("pre", {}, value) : asText(value);
}

/** Its body is built only when it is opened, since a long run's prompts are megabytes. */
function eventRow(task, event) {
  const { event: kind, ...fields } = event;
  const build = () => row.open && row.children.length === 1 && row.append(
    el("dl", {}, filled(fields).map(([name, value]) => [el("dt", {}, words(name)), el("dd", {}, field(task, name, value))])));
  const deciding = stepsIn(event).some((index) => task.deciding.has(index));
  const row = el(deciding ? "details.event.fact" : "details.event", { toggle: build },
    el("summary", {}, el("b", {}, kind), " ", el("span.faint", {}, gist(event))));
  row.open = OPEN_AT_FIRST.includes(kind) || (kind === "write" && deciding);
  build();
  return row;
}

function tracePanel(task) {
  if (!task.trace.length) return { node: el("p.card.faint", {}, "This task has no trace.") };
  const events = el("div");
  const deciding = (event) => event.event === "write" && stepsIn(event).some((index) => task.deciding.has(index));
  const show = () => fill(events,
    task.trace.filter((event) => !hiddenKinds.has(event.event) || deciding(event)).map((event) => eventRow(task, event)));
  const kinds = [...new Set(task.trace.map((event) => event.event))];
  const switches = kinds.map((kind) => el("button", {
    "aria-pressed": String(!hiddenKinds.has(kind)),
    click: (event) => {
      if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
      event.currentTarget.setAttribute("aria-pressed", !hiddenKinds.has(kind));
      show();
    },
  }, `${kind} ${task.trace.filter((event) => event.event === kind).length}`));
  const hint = kinds.includes("write") && el("span.faint", {}, task.thread ? "These events came since the task before." : "Writes of deciding steps are always shown.");
  return { node: el("div.card.scrolls", {}, el("div.row.kinds", {}, switches, hint), show()) };
}
