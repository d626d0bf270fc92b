// A life: its days from left to right, with a line for each task's thread, from its first step to the task.
"use strict";

const TIMELINE = { top: 18, height: 104, retrieved: 7 };

class LifeStage {
  static legend = { line: "a task's thread", fact: "deciding" };
  static runLegend = { retrieved: "retrieved", won: "won", lost: "failed" };

  constructor(task) {
    const { steps, tasks, id } = task.episode;
    Object.assign(this, { tasks: task.part.tasks, steps, positions: new Map(steps.map((step, n) => [step.index, n])) });
    this.verdict = new VerdictControls(id, " life");
    this.verdicts = [this.verdict];
    this.days = [];
    steps.forEach((step, n) => {
      const date = step.time.slice(0, -6);
      if (date !== this.days.at(-1)?.date) this.days.push({ date, start: n, number: this.days.length + 1 });
      this.days.at(-1).stop = n + 1;
    });
    this.length = tasks.at(-1).history;
    fill(byId("twins"));
    fill(byId("judging"), this.verdict.node);
  }

  get clues() { return this.task.thread; }
  get twinId() { return this.task.id.replace(/-([ab])(?=-\d+$)/, (_, twin) => (twin === "a" ? "-b" : "-a")); }

  dayAt(position) { return this.days.find((day) => position < day.stop) ?? this.days.at(-1); }
  positionOf(index) { return this.positions.get(index) ?? this.task.history - 0.5; }

  choose(task) {
    this.task = task;
    this.order = Object.keys(task.stepsOf()).map(Number);
    this.draw();
  }

  showStep(index) {
    const at = this.x(this.positionOf(index));
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, at);
  }

  stepsPanel() {
    const moment = new Moment(this.task), table = stepsTable(this.task);
    return {
      node: el("div.lived", {}, el("div.card", {}, moment.node), table.node),
      showStep: (index) => { moment.showStep(index); table.showStep(index); },
    };
  }

  /** Threads that do not overlap share a row. */
  rowsOf(tasks, room) {
    const ends = [], rows = new Map();
    for (const task of tasks.toSorted((one, other) => one.thread[0] - other.thread[0])) {
      const free = ends.findIndex((end) => end + room < this.positions.get(task.thread[0])), row = free < 0 ? ends.length : free;
      ends[row] = task.history;
      rows.set(task, row);
    }
    return { rows, count: ends.length };
  }

  draw() {
    const chosen = this.task, { top, height, retrieved } = TIMELINE, foot = top + height;
    const [first, last] = viewer.zoomed ? [this.positions.get(chosen.thread[0]), chosen.history - 1].map((n) => this.dayAt(n)) : [this.days[0], this.days.at(-1)];
    const start = first.start, span = 1.018 * (last.stop - start), days = this.days.slice(first.number - 1, last.number);
    const x = this.x = (position) => `${(100 * (position + 0.5 - start)) / span}%`;
    const inView = this.tasks.filter((task) => task.history > start && this.positions.get(task.thread[0]) < last.stop);
    const { rows, count } = this.rowsOf(inView, span / 60), pitch = Math.min((height - 8) / count, 14);
    const thread = (task) => {
      const y = top + 4 + (rows.get(task) + 0.5) * pitch, own = task === chosen, size = own ? 5.5 : clamp(pitch / 2, 2.4, 4);
      const across = { x1: x(this.positions.get(task.thread[0])), x2: x(task.history - 0.5), y1: y, y2: y };
      const tick = (index, at = x(this.positions.get(index)), half = own ? 6 : Math.max(0.3 * pitch, 1)) =>
        svg("line", { class: task.deciding.has(index) ? "fact" : "tick", x1: at, x2: at, y1: y - half, y2: y + half });
      const end = (attempt, run) => svg("svg", { x: across.x2, y, class: "end" }, attempt && !attempt.success
        ? svg("rect", { class: "lost", x: run * 2 * size - size, y: -size, width: 2 * size, height: 2 * size })
        : svg("circle", { class: attempt ? "won" : "unplayed", cx: run * 2 * size, r: size }));
      const click = (event) => { if (!own) { event.stopPropagation(); viewer.open(task.id); } };
      return svg("g", { class: own ? "thread chosen" : "thread", "data-task": task.id, click },
        svg("title", {}, `${task.id}, ${task.family}${task.attempts.map((one) => `, ${verdictOn(one)}`).join("")}\n${task.instruction}`),
        svg("line", { ...across, class: "reach", "stroke-width": own ? 13 : pitch }), svg("line", { ...across, class: "span" }),
        task.thread.map((index) => tick(index)), (task.attempts.length ? task.attempts : [null]).map(end));
    };
    const day = ({ date, number, start: from, stop }) => svg("g", { class: number % 2 ? "day" : "day even" },
      svg("title", {}, `Day ${number}: ${date}`),
      svg("rect", { x: x(from - 0.5), y: top, width: `${(100 * (stop - from)) / span}%`, height }),
      (days.length <= 32 || number % 2 > 0) && svg("text", { x: x(from - 0.5), dx: 2, y: 12 },
        days.length <= 8 ? `Day ${number} · ${date.slice(0, 3)}` : days.length <= 16 ? `${number} ${date.slice(0, 3)}` : from === start ? `Day ${number}` : number));
    const found = chosen.attempts.map((attempt, run) => attempt?.retrieved.filter((index) => this.positions.has(index)).map((index) => {
      const at = x(this.positions.get(index)), y = foot + 2 + run * retrieved;
      return svg("line", { class: "retrieved", x1: at, x2: at, y1: y, y2: y + retrieved - 1 });
    }));
    const click = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      viewer.visit(this.steps[clamp(Math.floor(start + (span * (event.clientX - left)) / width), 0, this.length - 1)].index);
    };
    this.cursor = svg("line", { class: "cursor", y1: top - 2, y2: foot + 2 });
    fill(byId("lanes"), svg("svg", { class: "timeline", width: "100%", height: foot + 2 + retrieved * chosen.attempts.length, click },
      days.map(day), inView.filter((task) => task !== chosen).map(thread), this.cursor, thread(chosen), found));
  }
}
