// One step in full, and the table of steps.
"use strict";

const chip = (text, kind = "", title = null) => el(`span.chip${kind}`, { title }, text);
const runMark = (run) => viewer.listing.runs.length > 1 && el("b.run", { title: viewer.listing.runs[run].label }, "AB"[run]);

const outcomeChip = (attempt) => chip(verdictOn(attempt), !attempt ? "" : attempt.success ? ".good" : ".bad");

function stepButton(task, index) {
  return el(task.deciding.has(index) ? "button.step.fact" : "button.step", { title: `Go to step ${index}`, click: () => viewer.visit(index) }, index);
}

/** The text, with the names of the task's things picked out. */
function marked(task, text) {
  const names = task.things.map((name) => name.replace(/[^\w\s]/g, "\\$&")).sort((a, b) => b.length - a.length);
  return names.length ? text.split(new RegExp(`\\b(${names.join("|")})\\b`)).map((piece, n) => (n % 2 ? el("mark", {}, piece) : piece)) : text;
}

function spelt(value) {
  if (Array.isArray(value)) return value.map(spelt).join(value.some((one) => typeof one === "object") ? "; " : ", ");
  if (!value || typeof value !== "object") return asText(value);
  if (Array.isArray(value.objects) && value.support) return `${spelt(value.objects) || "nothing"} ${asText(value.relation ?? "at")} ${asText(value.support)}`;
  return Object.entries(value).filter(([name]) => name !== "step").map(([name, part]) => `${words(name)}: ${spelt(part)}`).join(" · ");
}

/** Captions, with those that share a support named together: `red mug, pen on desk`. */
function listed(task, things) {
  const parts = things.map(([text]) => /^(.*?)( (?:on|in) .*)?$/s.exec(text).slice(1));
  const supports = [...new Set(parts.map(([, support]) => support))];
  const namesAt = (support) => parts.filter((part) => part[1] === support).map(([name]) => name).join(", ");
  return marked(task, supports.map((support) => `${namesAt(support)}${support ?? ""}`).join(" · "));
}

/** What those runs wrote of a step. Two that wrote the same share a line. */
function wroteOf(task, step, runs) {
  const written = new Map();
  for (const run of runs.filter((each) => task.episode.writes[each]?.traced)) {
    const { stored, skipped, notes, lost } = task.written(step, run);
    const said = notes ? spelt(notes) : stored ? "the step, with no notes." : skipped ? "nothing: it skipped the step." : "nothing.";
    const text = lost ? `${said} A write was lost: ${lost}` : said;
    written.set(text, [...(written.get(text) ?? []), run]);
  }
  return [...written].map(([text, by]) => el("p.wrote", {}, by.map(runMark), el("span.faint", {}, "Wrote "), marked(task, text)));
}

/** Whether any of these steps reached the actor before it chose. With `always`, it also says if none did. */
function retrievalChip(attempt, steps, always = false) {
  const among = (name) => steps.some((index) => attempt?.[name].includes(index));
  if (among("retrieved")) return chip("retrieved", ".found");
  if (among("unseen")) return chip("cited without its frame", ".bad", "Only the frame gives this clue, and the actor got neither the frame nor notes of it.");
  if (among("late")) return chip("retrieved too late", ".bad", "It came only after the deciding action.");
  return always && attempt?.recall != null && chip("not retrieved", attempt.success ? "" : ".bad");
}

/** A step's frame, and beside or below it all that is known of the step. */
class Moment {
  constructor(task, attributes) {
    Object.assign(this, { task, steps: task.stepsOf(), picture: new Picture(attributes), said: el("div.said") });
    this.node = el("div.moment", {}, this.picture.node, this.said);
  }

  showStep(wanted) {
    const { task, steps } = this, index = Math.min(wanted, steps.length - 1), step = steps[index];
    const fact = task.deciding.has(index), role = step.ofTask ? "task" : task.roleOf(index) ?? (task.spans.length ? "distractor" : "history");
    const reported = perceived(task, step), truth = captioned(step);
    const unaided = viewer.listing.runs[viewer.run]?.track === "vision";
    this.picture.show(task, step, reported ?? truth, `${fact ? "clue" : ""} ${step.error ? "error" : ""} ${wanted > index ? "past" : ""}`);
    fill(this.said,
      el("div.row", {},
        wanted > index ? chip("ended") : chip(fact ? "deciding clue" : role, fact || role === "clue" ? ".clue" : ""),
        step.error && chip("memory error", ".bad"),
        !step.ofTask && retrievalChip(task.attempt, [index])),
      stepText(step, index),
      !step.ofTask && wroteOf(task, step, [viewer.run]),
      reported && el("p.seen.perceived", {}, "Perceived: ", listed(task, reported), !reported.length && "nothing"),
      truth.length > 0 && el("p.seen", {}, reported ? "Truly in view: " : unaided ? "In view (the agent got only the frame): " : "In view: ", listed(task, truth)));
  }
}

/** It follows the step on show. A life has thousands, so there it holds one day's. */
function stepsTable(task, twin) {
  const steps = task.stepsOf(), theirs = twin?.stepsOf() ?? [], body = el("tbody"), caption = el("caption");
  const node = el("div.card.scrolls.steps", {}, el("table", {}, caption, body));
  const dayOf = (step) => (task.thread ? step.time.slice(0, -6) : "");
  const row = (step, index) => {
    const differs = theirs[index] && ["action", "feedback", "speech", "frame"].filter((part) => step[part] !== theirs[index][part]);
    const fact = task.deciding.has(index), role = step.error ? "memory error" : step.ofTask ? "task" : fact ? "deciding" : task.roleOf(index);
    return el(fact || role === "clue" || role === "thread" ? "tr.clue" : "tr", { click: () => viewer.go(index) },
      el("td", {}, stepButton(task, index)),
      el("td", {}, role && el(step.error ? "span.role.bad" : "span.role.faint", {}, role), task.thread && el("span.index", {}, step.time.slice(-5)), step.action,
        tellsMore(step) && el(step.ok ? "p.faint" : "p.bad", {}, step.feedback),
        step.speech && el("p.speech", {}, step.speaker && `${step.speaker}: `, step.speech),
        differs?.length > 0 && el("p.differs", {}, `The twin differs in: ${differs.join(", ")}`)));
  };
  let day = null, rows = [], current = null;
  const showStep = (wanted) => {
    const index = Math.min(wanted, steps.length - 1);
    if (day !== dayOf(steps[index])) {
      day = dayOf(steps[index]);
      rows = steps.map((step, n) => dayOf(step) === day && row(step, n));
      fill(body, rows);
      fill(caption, day);
    }
    if (current) current.ariaCurrent = null;
    (current = rows[index]).ariaCurrent = "step";
    const top = current.getBoundingClientRect().top - node.getBoundingClientRect().top;
    if (top < 60 || top + current.offsetHeight > node.clientHeight - 60) node.scrollTop += top - (node.clientHeight - current.offsetHeight) / 2;
  };
  return { node, showStep };
}
