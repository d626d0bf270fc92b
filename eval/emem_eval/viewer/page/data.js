// Reading the folder's data, and what the panels ask of a task. Any agent may write a trace, so no shape is assumed.
"use strict";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value) ?? "");
const stepsIn = (event) => list(event.steps).filter(Number.isInteger);
const verdictOn = (attempt) => (!attempt ? "not run" : attempt.success ? "success" : words(attempt.cause));

/** Each data file is a script that calls this. */
function receive(content) { document.currentScript.content = content; }

function load(src) {
  return new Promise((resolve, reject) => {
    const end = () => {
      script.remove();
      if (script.content) resolve(script.content);
      else reject(new Error(`${src} is missing or damaged.`));
    };
    const script = el("script", { src, load: end, error: end });
    document.head.append(script);
  });
}

/** A part is what one job drew: a pair, a recorded episode or a life. */
async function loadPart(id) {
  const part = await load(`parts/${id}/data.js`);
  part.tasks = part.episodes.flatMap((episode) => episode.tasks.map((task) => new Task(part, episode, task)));
  return part;
}

class Task {
  constructor(part, episode, fields) {
    Object.assign(this, fields, { part, episode, folder: `parts/${part.id}`, deciding: new Set(fields.facts.flat()) });
  }

  get attempt() { return this.attempts[viewer.run]; }
  get trace() { return this.traces[viewer.run]; }

  /** By index: the history, and the steps of one run's attempt. A life's go on after the task, and skip other tasks. */
  stepsOf(run = viewer.run) {
    const steps = [], own = this.attempts[run]?.steps ?? (this.choice ? [this.choice] : []);
    for (const step of this.thread ? this.episode.steps : this.episode.steps.slice(0, this.history)) steps[step.index] = step;
    own.forEach((step, n) => (steps[this.opens + n] = { ...step, ofTask: true }));
    return steps;
  }

  /** What a run's memory made of a step. */
  written(step, run = viewer.run) { return this.episode.writes[run]?.steps[step.index] ?? {}; }

  roleOf(index) {
    if (this.thread) return this.thread.includes(index) ? "thread" : undefined;
    return this.spans.find((span) => span.start <= index && index < span.stop)?.role;
  }

  /** Whether a caption, such as `red mug on desk`, is of something that the task is about. */
  isAbout(caption) { return this.things.some((thing) => caption === thing || caption.startsWith(`${thing} `)); }
}
