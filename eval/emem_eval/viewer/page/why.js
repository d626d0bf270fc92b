// Why a task ended as it did: the steps that decide it, and for each run what it wrote, retrieved and did.
"use strict";

const runsOf = (task) => task.attempts.map((_, run) => run);

/** A step as a small frame with the task's things boxed, and its words. */
function stepCard(task, step, index, ...more) {
  const picture = new Picture({ click: () => viewer.visit(index), title: "See this step in full" });
  const things = captioned(step).filter(([text]) => task.isAbout(text)).sort(([, one], [, other]) => one?.[0] - other?.[0] || 0);
  const names = things.map(([text]) => (things.length > 1 ? text.replace(/ (on|in) .*/, "") : text));
  picture.show(task, step, things, task.deciding.has(index) ? "clue" : "");
  return el("div.clip", {}, step.frame && picture.node, stepText(step, index),
    names.length > 0 && el("p", {}, el("span.faint", {}, names.length > 1 && things[0][1] ? "From the left: " : "Shows: "), names.join(", ")), more);
}

/** Any one of a fact's steps gives it. The card shows one, and has a button for each of the others. */
function factCard(task, steps, fact, first) {
  const node = el("div.fact-card");
  const show = (index) => fill(node, stepCard(task, steps[index], index,
    el("div.row", {},
      runsOf(task).map((run) => {
        const found = retrievalChip(task.attempts[run], fact, true);
        return found && el("span", {}, runMark(run), found);
      }),
      fact.length > 1 && el("span.faint", {}, "Also at ",
        fact.filter((other) => other !== index).map((other) => el("button.step", { click: () => show(other) }, other)))),
    wroteOf(task, steps[index], runsOf(task))));
  return show(first);
}

function storyColumn(task) {
  const steps = task.stepsOf(), firsts = [];
  for (const fact of task.facts) firsts.push(fact.find((index) => !firsts.includes(index)) ?? fact[0]);
  const rest = (task.thread ?? []).filter((index) => !task.deciding.has(index));
  return el("section.card.scrolls.story", {},
    el("h3", {}, task.facts.length > 1 ? `The ${task.facts.length} facts that decide it` : "What decides it"),
    task.facts.map((fact, n) => factCard(task, steps, fact, firsts[n])),
    !task.facts.length && el("p.faint", {}, "This task names no deciding step."),
    rest.length > 0 && el("h3", {}, "The rest of the thread, which may mislead"),
    rest.map((index) => stepCard(task, steps[index], index, wroteOf(task, steps[index], runsOf(task)))));
}

/** A line that cites a deciding step stands out, and each cited step is a button. */
function evidenceLine(task, line) {
  const pieces = line.split(/(?<=\b[Ss]tep )(\d+\b[).,:]*)/);
  const deciding = pieces.some((piece, n) => n % 2 && task.deciding.has(parseInt(piece)));
  const cited = (piece) => el("span.cited", {}, stepButton(task, parseInt(piece)), piece.replace(/\d+/, ""));
  return el(deciding ? "li.deciding" : "li", {}, pieces.map((piece, n) => (n % 2 ? cited(piece) : marked(task, piece))));
}

function retrieval(task, events) {
  return events.map((event) => {
    if (event.event === "query") {
      const asked = [...list(event.entities), event.room, event.text].filter(Boolean).map(asText).join(", ");
      return el("p.query", {}, el("span.faint", {}, "Looked up: "), asked || "nothing by name");
    }
    const lines = asText(event.text ?? "").split("\n").filter(Boolean), framed = list(event.frames).filter((index) => index < task.opens - !task.thread);
    return [
      lines.length > 0 ? el("ul.evidence", {}, lines.map((line) => evidenceLine(task, line)))
        : el("p.evidence", {}, stepsIn(event).length ? ["Steps ", stepsIn(event).map((index) => stepButton(task, index))] : "Nothing was found."),
      framed.length > 0 && el("p", {}, el("span.faint", {}, "With the frames of "), framed.filter(Number.isInteger).map((index) => stepButton(task, index))),
    ];
  });
}

function attemptColumn(task, run) {
  const attempt = task.attempts[run], { label } = viewer.listing.runs[run];
  const head = el("div.row.who", {}, runMark(run), el("h3.grow", { title: label }, label), outcomeChip(attempt));
  if (!attempt) return el("section.card.attempt", {}, head);
  const { moves, deciding, cause } = attempt, wrong = moves.find((move) => move.memory_error);
  const isRetrieval = ({ event }) => event === "query" || event === "evidence", trace = task.traces[run];
  const [timely, late] = [trace.slice(0, attempt.timely), trace.slice(attempt.timely)].map((events) => events.filter(isRetrieval));
  const opening = task.thread ? 1 : 0, visit = (n) => () => viewer.visit(task.opens + opening + n, run);
  const figures = [
    !attempt.success && attempt.ending !== "memory_error" && `Ending: ${words(attempt.ending)}`,
    attempt.calls && `${plural(attempt.calls, "call")}, ${plural(attempt.tokens, "token")}`,
  ];
  return el("section.card.scrolls.attempt", {}, head,
    wrong && el("p.wrong", {}, "Wrong action: ", el("b", {}, wrong.action)),
    cause && el("p.cause", {}, viewer.listing.causes[cause]),
    el("p.moves", {}, el("span.faint", {}, "Did: "), !moves.length && "nothing", moves.map((move, n) => [n > 0 && " → ",
      el(`a${move.memory_error || !move.valid ? ".bad" : n === deciding ? ".good" : ""}`, { title: move.feedback, click: visit(n) }, move.action || "(nothing)")])),
    !attempt.success && el("p", {}, el("span.faint", {}, "Right: "), task.solution.join(" → ")),
    el("p.faint.figures", {}, figures.filter(Boolean).join(" · ")),
    attempt.message && el("pre", {}, attempt.message),
    el("h4", {}, deciding == null ? "Retrieved" : "Retrieved before it chose",
      attempt.recall != null && [" ", el("span.recall", { title: "The share of the deciding facts" }, `recall ${Math.round(100 * attempt.recall)}%`)]),
    el("div.timely", {}, timely.length ? retrieval(task, timely) : el("p.faint", {}, late.length ? "Nothing." : "The agent traced no evidence.")),
    late.length > 0 && el("details.late", {}, el("summary", {}, "Retrieved after it chose, which does not count"), retrieval(task, late)));
}

/** Without a run, the task as it is set. */
function answerColumn(task) {
  const index = task.opens;
  return el("section.card.scrolls.attempt", {},
    el("h3", {}, "The task"),
    el("p", {}, el("span.faint", {}, "A shortest plan: "), task.solution.join(" → ")),
    el("h4", {}, "Candidates"),
    el("ul.evidence", {}, task.candidates.map(([name]) => el("li", {}, name === task.right ? el("b.good", {}, `${name} ✓`) : name))),
    task.choice && [el("h4", {}, "What the agent sees as it chooses"), stepCard(task, task.stepsOf()[index], index)]);
}

function whyPanel(task) {
  const attempts = task.attempts.length ? runsOf(task).map((run) => attemptColumn(task, run)) : [answerColumn(task)];
  return { node: el(attempts.length > 1 ? "div.why.compared" : "div.why", {}, storyColumn(task), attempts) };
}
