// A standard pair, with the twins side by side and a lane for each. A recorded task is shown as a pair without a twin.
"use strict";

class TwinCard {
  constructor(task) {
    Object.assign(this, { task, moment: new Moment(task, { click: () => viewer.zoom() }), verdict: new VerdictControls(task.id) });
    const choose = () => viewer.task !== task && viewer.open(task.id);
    const outcomes = task.attempts.map((attempt, run) => el("span", {}, runMark(run), outcomeChip(attempt)));
    this.node = el("section.twin.card", { click: choose, focusin: choose },
      el("div.row", {}, el("h3.grow", {}, task.id), outcomes),
      el("p", {}, el("span.faint", {}, "Answer: "), el("b", {}, task.right)),
      !task.part.places && el("p.choices", {}, el("span.faint", {}, "Choices: "), task.candidates.map(([name]) => name).join(" · ")),
      this.moment.node, this.verdict.node);
  }
}

class TwinStage {
  static legend = { fact: "deciding", clue: "clue", decoy: "decoy" };
  static runLegend = { retrieved: "retrieved", task: "task", error: "error" };

  constructor(task) {
    this.tasks = task.part.places ? task.part.tasks : [task];
    this.cards = this.tasks.map((each) => new TwinCard(each));
    this.order = [...Array(Math.max(...this.cards.map(({ moment }) => moment.steps.length))).keys()];
    this.cursor = el("div", { id: "cursor" });
    const scrub = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      if (event.buttons) viewer.go(Math.round(((event.clientX - left) / width) * this.order.at(-1)));
    };
    fill(byId("twins"), this.cards.map((card) => card.node));
    fill(byId("lanes"), el("div.lanes", { pointerdown: scrub, pointermove: scrub }, this.cards.map((card) => this.lane(card)), this.cursor));
    fill(byId("judging"));
  }

  get verdicts() { return this.cards.map((card) => card.verdict); }
  get verdict() { return this.cards.find((card) => card.task === this.task).verdict; }
  get clues() { return this.tasks.flatMap((task) => task.facts.flat()); }
  get twinId() { return this.twin?.id; }
  get twin() { return this.tasks.find((task) => task !== this.task); }

  choose(task) {
    this.task = task;
    for (const card of this.cards) card.node.classList.toggle("chosen", card.task === task);
  }

  showStep(index) {
    for (const card of this.cards) card.moment.showStep(index);
    this.cursor.style.left = `${(100 * index) / this.order.at(-1)}%`;
  }

  stepsPanel() { return stepsTable(this.task, this.twin); }

  /** Step `n` is centred where the slider's thumb stands for it. */
  lane({ task, moment: { steps } }) {
    const mark = (kind, start, stop = start + 1) => {
      const [left, right] = [start, stop].map((edge) => 100 * clamp((edge - 0.5) / this.order.at(-1), 0, 1));
      return el(`i.${kind}`, { style: { left: `${left}%`, width: `${right - left}%` } });
    };
    return el("div.lane", { title: task.id },
      task.spans.map((span) => mark(span.role, span.start, span.stop)),
      [...task.deciding].map((index) => mark("fact", index)),
      steps.map((step, index) => step.ofTask && mark(step.error ? "error" : "task", index)),
      task.attempt?.retrieved.filter((index) => steps[index]).map((index) => mark("retrieved", index)));
  }
}
