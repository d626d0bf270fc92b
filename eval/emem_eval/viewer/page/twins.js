// The twins side by side, the lanes above the slider, and the table of steps.
"use strict";

const isFact = (twin, index) => twin.facts.some((steps) => steps.includes(index));
const roleOf = (twin, index) => twin.spans.find((span) => span.start <= index && index < span.stop)?.role;
const stepsIn = (event) => list(event.steps).filter(Number.isInteger);
const eventsOf = (twin, kind) => twin.trace.filter((event) => event.event === kind);
const tracedSteps = (twin, kind) => new Set(eventsOf(twin, kind).flatMap(stepsIn));
const verdictOn = (outcome) => (outcome.success ? "success" : words(outcome.cause));

function stepButton(twin, index) {
  const kind = isFact(twin, index) ? "button.step.fact" : "button.step";
  return el(kind, { title: twin.steps[index]?.action, click: () => viewer.go(index) }, index);
}

class TwinCard {
  constructor(pair, twin) {
    Object.assign(this, { pair, twin, written: tracedSteps(twin, "write"), retrieved: tracedSteps(twin, "evidence") });
    const { review } = viewer;
    const toggle = (verdict) => () => this.judge(review.of(twin.id).verdict === verdict ? null : verdict);
    this.perceived = perceivedIn(pair.whole?.twins ?? [twin]);
    this.frame = el("img.frame", { load: () => this.showBoxes() });
    this.boxes = el("div.boxes");
    this.said = el("div.said");
    this.accept = el("button.good.accept", { click: toggle("accept") }, "Accept");
    this.reject = el("button.bad.reject", { click: toggle("reject") }, "Reject");
    this.reason = el("input.grow", {
      "aria-label": `Reason for the verdict on ${twin.id}`,
      input: () => review.give(twin.id, review.of(twin.id).verdict, this.reason.value),
      keydown: (event) => event.key === "Enter" && this.reason.blur(),
    });
    const choose = () => viewer.episode !== twin.id && viewer.open(twin.id);
    this.node = el("section.twin.card", { click: choose, focusin: choose },
      el("div.row", {}, el("h3.grow", {}, twin.id), this.badge()),
      el("p", {}, el("span.faint", {}, "Answer: "), el("b", {}, twin.right),
        twin.facts.length > 0 && el("span.faint", {}, `, given ${plural(twin.gap, "step")} before the task`)),
      pair.whole && el("p.choices", {}, el("span.faint", {}, "Choices: "), twin.candidates.map(([name]) => name).join(" · ")),
      el("div.moment", {}, el("div.picture", { click: () => viewer.enlarge() }, this.frame, this.boxes), this.said),
      this.story(),
      el("div.row.verdict", {}, this.accept, this.reject, this.reason));
  }

  badge() {
    const { outcome } = this.twin;
    if (!outcome) return viewer.listing.track && el("span.chip", {}, "not run");
    return el(outcome.success ? "span.chip.good" : "span.chip.bad", {}, verdictOn(outcome));
  }

  story() {
    const { outcome, steps, history, shortest } = this.twin;
    if (!outcome) return null;
    const facts = [
      `Ending: ${words(outcome.ending)}, after ${plural(steps.length - history, "step")} (shortest ${shortest})`,
      outcome.recall != null && `evidence recall ${Math.round(100 * outcome.recall)}%`,
      outcome.calls && `${plural(outcome.calls, "call")}, ${plural(outcome.tokens, "token")}`,
    ];
    return el("div", {},
      outcome.cause && el("p.bad", {}, viewer.listing.causes[outcome.cause]),
      el("p.faint", {}, facts.filter(Boolean).join(" · ")),
      outcome.message && el("pre", {}, outcome.message));
  }

  judge(verdict) {
    viewer.review.give(this.twin.id, verdict);
    if (verdict === "reject") this.reason.focus();
  }

  showVerdict() {
    const { verdict, reason } = viewer.review.of(this.twin.id);
    this.accept.setAttribute("aria-pressed", verdict === "accept");
    this.reject.setAttribute("aria-pressed", verdict === "reject");
    Object.assign(this.reason, { disabled: !verdict, placeholder: verdict ? "Reason" : "" });
    if (this.reason.value !== reason) this.reason.value = reason;
  }

  showBoxes() {
    fill(this.boxes, !this.frame.hidden && this.frame.complete && boxesOver(this.frame, this.things));
  }

  showStep(wanted) {
    const { twin } = this, index = Math.min(wanted, twin.steps.length - 1), step = twin.steps[index];
    const fact = isFact(twin, index), role = index < twin.history ? roleOf(twin, index) ?? (this.pair.whole ? "history" : "distractor") : "task";
    const chip = (text, kind = "") => el(`span.chip${kind}`, {}, text);
    const named = (thing) => (thing === twin.target || thing.startsWith(`${twin.target} `) ? el("b", {}, thing) : thing);
    this.frame.hidden = step.frame == null;
    if (step.frame != null) this.frame.src = `pairs/${this.pair.id}/${step.frame}.jpg`;
    this.frame.alt = `The frame after ${step.action}`;
    this.frame.className = `frame${fact ? " clue" : ""}${step.error ? " error" : ""}${wanted > index ? " past" : ""}`;
    const perceived = this.perceived.get(step.index);
    this.things = perceived ?? captioned(step);
    this.showBoxes();
    fill(this.said,
      el("div.row", {},
        wanted > index ? chip("ended") : chip(fact ? "deciding clue" : role, fact || role === "clue" ? ".clue" : ""),
        step.error && chip("memory error", ".bad"),
        this.written.has(index) && chip("written"),
        this.retrieved.has(index) && chip("retrieved")),
      stepText(step, index),
      perceived && el("p.seen.perceived", {}, "Perceived: ", perceived.map(([text], n) => [n ? " · " : "", named(text)]), !perceived.length && "nothing"),
      (step.seen.length > 0 || !this.pair.whole) && el("p.seen", {}, perceived ? "Truly in view: " : viewer.listing.track === "vision" ? "In view (the agent got only the frame): " : "In view: ",
        step.seen.map((thing, n) => [n ? " · " : "", named(thing)])));
  }
}

/** Step `n` is centred where the slider's thumb stands for it. */
function lane(twin, last) {
  const mark = (kind, start, stop = start + 1) => {
    const [left, right] = [start, stop].map((edge) => 100 * clamp((edge - 0.5) / last, 0, 1));
    return el(`i.${kind}`, { style: { left: `${left}%`, width: `${right - left}%` } });
  };
  return el("div.lane", { title: twin.id },
    twin.spans.map((span) => mark(span.role, span.start, span.stop)),
    twin.facts.flat().map((index) => mark("fact", index)),
    twin.steps.slice(twin.history).map((step, n) => mark(step.error ? "error" : "task", twin.history + n)),
    [...tracedSteps(twin, "evidence")].filter((index) => twin.steps[index]).map((index) => mark("retrieved", index)));
}

function legend(isRun) {
  const marks = { fact: "deciding", clue: "clue", decoy: "decoy" };
  if (isRun) Object.assign(marks, { retrieved: "retrieved", task: "task", error: "memory error" });
  return Object.entries(marks).map(([kind, name]) => [el(`i.${kind}`), name]);
}

function stepsPanel(pair, twin) {
  const other = pair.twins.find((each) => each !== twin);
  const rows = twin.steps.map((step, index) => {
    const theirs = other?.steps[index];
    const differs = theirs && ["action", "feedback", "speech", "frame"].filter((part) => step[part] !== theirs[part]);
    const role = index < twin.history ? roleOf(twin, index) : step.error ? "memory error" : "task";
    return el(role === "clue" ? "tr.clue" : "tr", {},
      el("td", {}, stepButton(twin, index)),
      el("td", {}, step.action),
      el("td", {}, el(step.ok ? "span.faint" : "span.bad", {}, step.feedback), step.speech && el("p.speech", {}, step.speech)),
      el(step.error ? "td.bad" : "td", {}, role),
      el("td.faint", {}, differs?.join(", ")));
  });
  const head = ["step", "action", "what followed", "role", other && "the twin differs in"].map((name) => el("th", {}, name));
  return {
    node: el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows)),
    showStep: (index) => rows.forEach((row, n) => (row.ariaCurrent = n === index ? "step" : null)),
  };
}
