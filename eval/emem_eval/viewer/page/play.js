// A person's side of `emem-bench play`. The server tells this page only what an agent would be told.
"use strict";

const AHEAD = 3;
const ENDINGS = { goal: "You reached the goal", gave_up: "You gave up", step_limit: "You ran out of steps", memory_error: "You chose wrongly" };
const CONVENTIONS = [
  "A task is a rehearsal, in a copy of the home that is then undone. What is missing from the copy says nothing.",
  "It turns on one choice, and you may not search. Acting on a wrong thing ends it at once. So does going to a place that the task does not name and the answer does not need.",
  "Exactly one answer fits what you saw and heard. Things stay as last shown or plainly reported, unless they follow a daily routine. A question, a plan, a denial or a report that is taken back locates nothing.",
  "Things that look alike move one at a time. Left and right are as you saw them.",
  "A day has a morning (6 to 10), midday (10 to 14), afternoon (14 to 18) and evening (18 to 22).",
  "“ask” is right only if the item's last known place was seen without it, and nothing has located it since.",
  "A task to go to every place that has some kind of thing ends with “done”. In any other task, that gives up.",
];
const texts = new Map(), frames = new Map();
let state = null, step = 0, drawing = false, busy = false, stopped = false;

const isOver = () => Boolean(state.outcome || state.outcomes);
const placeKey = () => `${location.pathname} ${state.number}`;
const isPlaying = () => Boolean(state.task) && !isOver();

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
  const before = state, fresh = next.number !== before?.number;
  const undone = (index) => next.life && index >= before.history;  // A life's task leaves its steps' numbers to others.
  for (const index of new Set([...texts.keys(), ...frames.keys()])) {
    if (fresh || index < next.first || undone(index)) {
      URL.revokeObjectURL(frames.get(index));
      frames.delete(index);
      texts.delete(index);
    }
  }
  state = next;
  state.steps.forEach((text, n) => texts.set(state.last + 1 - state.steps.length + n, text));
  const { life } = state;
  Object.assign(byId("step"), { min: state.first, max: state.last, hidden: Boolean(life && state.from_memory) });
  fill(byId("progress"), `${life ? "Life" : "Episode"} ${state.number} of ${state.episodes}`,
    life && `, ${Math.floor((100 * state.history) / life.steps)}% lived`);
  fill(byId("score"), life ? `${life.done} of ${plural(life.tasks, "task")} done` : `${state.successes} succeeded`);
  const side = state.outcomes ? outcomesSide : state.outcome ? outcomeSide : state.task ? taskSide : !life ? historySide : life.task_ended ? endedSide : livingSide;
  if (side !== livingSide || !byId("living")) fill(byId("side"), side());
  go(state.task || life ? state.last : Number(sessionStorage.getItem(placeKey())));
  document.querySelector("#typed, #next")?.focus();
}

function go(index) {
  step = byId("step").value = clamp(index, state.first, state.last);
  const within = state.life ? `step ${step} of the life` : `history, step ${step} of ${state.history - 1}`;
  fill(byId("position"), step < state.history ? within : `task, step ${step - state.history + 1}`,
    state.life && step < state.last && el("b", {}, " · looking back. ", el("kbd", {}, "End"), " returns."));
  byId("back").disabled = step === state.first;
  if (byId("begin") && step === state.last) byId("begin").disabled = false;
  if (!state.life) sessionStorage.setItem(placeKey(), step);  // For a reload. A life's place is kept by the server.
  draw();
}

/** A life goes on only from its latest step, and only once that is on show, so that no step is missed. */
function goOn(by = 1) {
  if (!state.life || step < state.last) go(step + by);
  else if (!isPlaying() && !isOver() && frames.has(step)) ask({});
}

/** One step at a time: the one on show, then the next few. So dragging the slider leaves no queue behind. */
async function draw() {
  const frame = byId("frame"), text = texts.get(step);
  fill(byId("said"), text && [stepText(text, step < state.history || !state.life ? step : ""),
    text.seen.length > 0 && el("p.seen", {}, `In view: ${text.seen.join(" · ")}`)]);
  frame.classList.toggle("waiting", !frames.has(step));
  if (frames.has(step) && frame.src !== frames.get(step)) frame.src = frames.get(step);
  if (drawing || stopped) return;
  // The server ends after the last episode, so all that can be looked back at is fetched before it does.
  const span = (from, to) => Array.from({ length: Math.min(to, state.last) - from + 1 }, (_, n) => from + n);
  const wanted = [...span(step, step + AHEAD), ...(state.finished ? span(state.first, state.last) : [])].find((index) => !frames.has(index));
  if (wanted === undefined) {
    if (state.finished) { stopped = true; fetch("goodbye").catch(() => null); }
    return;
  }
  const { turn } = state, get = (path, form) => fetch(path).then((response) => response.ok && response[form]()).catch(() => null);
  drawing = true;
  const said = texts.get(wanted) ?? await get(`steps/${wanted}`, "json"), image = said && await get(`frames/${wanted}`, "blob");
  drawing = false;
  if (image && turn === state.turn) {
    texts.set(wanted, said);
    frames.set(wanted, URL.createObjectURL(image));
  }
  if (image || turn !== state.turn) draw();
  else if (!busy) fill(byId("trouble"), "That frame did not come. Is `emem-bench play` still running? Reload this page.");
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

function conventions(open) {
  return el("details", { open }, el("summary", {}, "The rules of a task"), el("ul", {}, CONVENTIONS.map((rule) => el("li", {}, rule))));
}

function livingSide() {
  return [
    el("h2", { id: "living" }, "Live the robot's days"),
    el("p", {}, "Press ", el("kbd", {}, "→"), " for each step of your errands. From the second day on, residents give you tasks that depend on what you saw and heard. ",
      state.from_memory ? "A step that has passed cannot be seen again." : "You may look back at any step that you have lived."),
    conventions(true),
  ];
}

function endedSide() {
  return [
    el("h2", {}, "That task is over"),
    el("p", {}, "It was a rehearsal, and has been undone. Like an agent, you are not told how it went. You will be when the life ends."),
    el("button.primary", { id: "next", click: () => ask({}) }, "Go on with the day"),
  ];
}

function taskSide() {
  const { instruction, holding, actions, steps_left: left, speaker } = state.task;
  const menu = el("div", { id: "menu" }), hint = el("p.faint");
  const matches = () => {
    const parts = typed.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = actions.filter((action) => parts.every((part) => action.includes(part)));
    return found.includes(parts.join(" ")) ? [parts.join(" ")] : found;
  };
  const offer = () => {
    const found = matches(), goes = (action) => action.startsWith("goto ");
    const button = (action) => el(found.length === 1 ? "button.primary" : "button", { type: "button", click: () => ask({ action }) },
      action === "done" && !state.life ? "done (give up)" : action);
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
    el("h2", {}, speaker && el("span.faint", {}, `${speaker}: `), el("span", { id: "instruction" }, instruction)),
    el("p", {}, `You hold ${holding ? `the ${holding}` : "nothing"}. ${plural(left, "step")} left.`),
    el("form", { submit }, typed, hint, menu),
    state.life && conventions(false),
  ];
}

function whatNext(total) {
  return state.finished
    ? el("p", {}, `That was the last${total}. The report is in your terminal.`)
    : el("button.primary", { id: "next", click: () => ask({}) }, state.life ? "Next life" : "Next episode");
}

function outcomeSide() {
  const { success, ending, memory_error: error } = state.outcome;
  return [
    el(success ? "h2.good" : "h2.bad", { id: "outcome" }, success ? "Success" : "No success"),
    el("p", {}, `${ENDINGS[ending]}, ${error ? "with a" : "with no"} memory error.`),
    whatNext(`: ${state.successes} of ${state.episodes} succeeded`),
  ];
}

function outcomesSide() {
  const { outcomes } = state;
  return [
    el("h2", { id: "outcome" }, `You won ${outcomes.filter(({ success }) => success).length} of ${plural(outcomes.length, "task")} in this life`),
    el("div", { id: "menu" }, outcomes.map(({ success, ending, instruction }) =>
      el("p.result", {}, el(success ? "b.good" : "b.bad", {}, success ? "✓" : "✗"),
        el("span", {}, instruction, !success && el("span.bad", {}, ` ${ENDINGS[ending]}.`))))),
    whatNext(" life"),
  ];
}

listenForKeys({
  ...scrubKeys(() => step, (index) => state && go(index)),
  ArrowRight: (event) => state && goOn(event.shiftKey ? 10 : 1),
});
document.addEventListener("keydown", (event) => event.key === "Enter" && !event.target.matches("button") && byId("begin")?.click());
// The second click of a double click would land on whatever button the first has brought there.
byId("side").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
byId("step").addEventListener("input", (event) => go(Number(event.target.value)));
byId("back").addEventListener("click", () => go(step - 1));
byId("on").addEventListener("click", () => goOn());
ask();
