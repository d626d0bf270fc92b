// A person's side of `emem-bench play`. The server tells this page only what an agent would be told.
"use strict";

const AHEAD = 3;
const ENDINGS = { goal: "You reached the goal", gave_up: "You gave up", step_limit: "You ran out of steps" };
const frames = new Map();
let state = null, step = 0, drawing = false, busy = false;

const last = () => state.first + state.steps.length - 1;

/** With no argument, only asks for the state. One that is out of date is refused, and then asked for again. */
async function ask(choice) {
  if (busy) return;
  busy = true;
  try {
    let response = await fetch("state", choice && { method: "POST", body: JSON.stringify({ turn: state.turn, ...choice }) });
    if (!response.ok) response = await fetch("state");
    show(await response.json());
    fill(byId("trouble"));
  } catch {
    fill(byId("trouble"), "`emem-bench play` has stopped. Run the same command again, and open its new address.");
  }
  busy = false;
}

function show(next) {
  const fresh = next.number !== state?.number;
  for (const [index, address] of frames) {
    if (fresh || index < next.first) { URL.revokeObjectURL(address); frames.delete(index); }
  }
  state = next;
  Object.assign(byId("step"), { min: state.first, max: last() });
  fill(byId("progress"), `Episode ${state.number} of ${state.episodes}`);
  fill(byId("score"), `${state.successes} succeeded`);
  fill(byId("side"), state.outcome ? outcomeSide() : state.task ? taskSide() : historySide());
  go(state.task ? last() : 0);
  document.querySelector("#typed, #next")?.focus();
}

function go(index) {
  step = byId("step").value = clamp(index, state.first, last());
  const shown = state.steps[step - state.first];
  fill(byId("said"), stepText(shown, step), shown.seen.length > 0 && el("p.seen", {}, `In view: ${shown.seen.join(" · ")}`));
  fill(byId("position"), step < state.history ? `history, step ${step} of ${state.history - 1}` : `task, step ${step - state.history + 1}`);
  if (byId("begin") && step === last()) byId("begin").disabled = false;
  draw();
}

/** One frame at a time: the one on show, then the next few. So dragging the slider leaves no queue behind. */
async function draw() {
  byId("frame").classList.toggle("waiting", !frames.has(step));
  if (frames.has(step) && byId("frame").src !== frames.get(step)) byId("frame").src = frames.get(step);
  const wanted = Array.from({ length: AHEAD + 1 }, (_, n) => step + n).find((index) => index <= last() && !frames.has(index));
  if (drawing || wanted === undefined) return;
  const { turn } = state;
  drawing = true;
  const image = await fetch(`frames/${wanted}`).then((response) => response.ok && response.blob()).catch(() => null);
  drawing = false;
  if (image && turn === state.turn) frames.set(wanted, URL.createObjectURL(image));
  if (image || turn !== state.turn) draw();
  else if (!busy && !state.finished) fill(byId("trouble"), "That frame did not come. Is `emem-bench play` still running? Reload this page.");
}

function historySide() {
  return [
    el("h2", {}, "Watch the history"),
    el("p", {}, "You are a household robot. Step through what you did, saw and heard. A task follows that depends on some of it."),
    el("p", {}, state.from_memory ? "The history closes once the task is shown." : "You may look back at the history during the task."),
    el("p", {}, "Go straight to the right place or thing: trying a wrong one is a memory error, and fails the episode even if you then reach the goal."),
    el("button.primary", { id: "begin", disabled: true, click: () => ask({}) }, "Show the task"),
    el("p.faint", {}, el("kbd", {}, "←"), " ", el("kbd", {}, "→"), " one step, or ten with Shift. ", el("kbd", {}, "End"),
      " the last step. From there, ", el("kbd", {}, "Enter"), " shows the task."),
  ];
}

function taskSide() {
  const { instruction, holding, actions, steps_left: left } = state.task;
  const menu = el("div", { id: "menu" }), hint = el("p.faint");
  const matches = () => {
    const parts = typed.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = actions.filter((action) => parts.every((part) => action.includes(part)));
    return found.includes(parts.join(" ")) ? [parts.join(" ")] : found;
  };
  const offer = () => {
    const found = matches(), goes = (action) => action.startsWith("goto ");
    const button = (action) => el(found.length === 1 ? "button.primary" : "button", { type: "button", click: () => ask({ action }) },
      action === "done" ? "done (give up)" : action);
    const groups = [["Here", found.filter((action) => !goes(action))], ["Elsewhere", found.filter(goes).sort()]];
    fill(menu, groups.map(([name, group]) => group.length > 0 && [el("h3", {}, name), el("div.row", {}, group.map(button))]));
    fill(hint, found.length === 1 ? "Enter takes this action." : found.length ? "Click an action, or type until one is left." : "No action on offer has those words.");
  };
  const keydown = (event) => !typed.value && scrubKeys(() => step, go)[event.key]?.(event);
  const typed = el("input", { id: "typed", placeholder: "Type an action", "aria-label": "Action", autocomplete: "off", input: offer, keydown });
  const submit = (event) => {
    event.preventDefault();
    if (typed.value.trim() && matches().length === 1) ask({ action: matches()[0] });
  };
  offer();
  return [
    el("h2", { id: "instruction" }, instruction),
    el("p", {}, `You hold ${holding ? `the ${holding}` : "nothing"}. ${plural(left, "step")} left.`),
    el("form", { submit }, typed, hint, menu),
  ];
}

function outcomeSide() {
  const { success, ending, memory_error: error } = state.outcome;
  return [
    el(success ? "h2.good" : "h2.bad", { id: "outcome" }, success ? "Success" : "No success"),
    el("p", {}, `${ENDINGS[ending]}, ${error ? "with a" : "with no"} memory error.`),
    state.finished
      ? el("p", {}, `That was the last: ${state.successes} of ${state.episodes} succeeded. The report is in your terminal.`)
      : el("button.primary", { id: "next", click: () => ask({}) }, "Next episode"),
  ];
}

listenForKeys(scrubKeys(() => step, (index) => state && go(index)));
document.addEventListener("keydown", (event) => event.key === "Enter" && !event.target.matches("button") && byId("begin")?.click());
byId("step").addEventListener("input", (event) => go(Number(event.target.value)));
byId("back").addEventListener("click", () => go(step - 1));
byId("on").addEventListener("click", () => go(step + 1));
ask();
