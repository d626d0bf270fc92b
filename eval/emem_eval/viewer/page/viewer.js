// The page as a whole: the list and its filters, the open task with its panels, and the keys.
"use strict";

const FILTERS = ["life", "family", "variant", "outcome", "verdict"];
const MARKS = { accept: ["span.good", "accepted"], reject: ["span.bad", "rejected"] };

/** `stage` shows the open task's pair or life. `run` is the one whose steps, trace and graph are shown. */
const viewer = {
  listing: null, review: null, entries: [], shown: [], id: null, part: null, stage: null, task: null, panel: {},
  step: 0, tab: 0, run: 0, zoomed: false,

  get lives() { return this.listing.suite === "life"; },
  get panels() {
    const ran = this.listing.runs.length > 0;
    return [
      (ran || this.lives) && [ran ? "Why" : "Thread", whyPanel], ["Steps", () => this.stage.stepsPanel()],
      ran && ["Trace", tracePanel], ran && ["Graph", graphPanel], this.part.places && ["Home", homePanel],
    ].filter(Boolean);
  },

  start(listing) {
    const { runs } = this.listing = listing, { legend, runLegend } = this.lives ? LifeStage : TwinStage;
    this.review = new Review(listing.dataset, () => this.showVerdicts());
    this.entries = listing.parts.flatMap((part) => part.tasks.map((task) => ({ ...task, part: part.id, judged: this.lives ? part.id : task.id })));
    document.title = `${listing.title} · emem-bench`;
    document.body.classList.add(listing.suite);
    fill(byId("title"), runs.length > 1 ? runs.map(({ label }, run) => el("span", {}, runMark(run), label)) : listing.title).title = listing.title;
    fill(byId("terms"), listing.terms).title = listing.terms;
    fill(byId("notes"), listing.notes.map((note) => el("p", {}, note)));
    fill(byId("legend"), Object.entries({ ...legend, ...(runs.length && runLegend) }).map(([kind, name]) => el("span", {}, el(`i.${kind}`), name)));
    for (const name of FILTERS) {
      const values = [...new Set(this.entries.flatMap((entry) => this.valuesOf(entry)[name]))].sort();
      const choices = name === "verdict" ? ["accept", "reject", "none yet"] : values;
      fill(byId(name), el("option", { value: "" }, `any ${name}`), choices.map((value) => el("option", { value }, value)));
    }
    byId("outcome").hidden = !runs.length;
    byId(this.lives ? "verdict" : "life").hidden = true;
    this.listen();
    this.filter();
    this.follow();
  },

  valuesOf({ part, judged, family, variants, attempts }) {
    const outcomes = (attempt) => (attempt && !attempt.success ? ["failure", `failure: ${verdictOn(attempt)}`] : [verdictOn(attempt)]);
    const [a, b] = attempts, differ = a && b && a.success !== b.success;
    return {
      life: [part],
      family: [family],
      variant: variants,
      outcome: attempts.length < 2 ? attempts.flatMap(outcomes)
        : [...attempts.flatMap((attempt, run) => outcomes(attempt).map((text) => `${"AB"[run]}: ${text}`)), ...(differ ? ["the runs differ"] : [])],
      verdict: [this.review.of(judged).verdict ?? "none yet"],
    };
  },

  /** A verdict does not filter the list again, so that an episode stays in it while its reason is typed. */
  filter() {
    const search = byId("search").value.trim().toLowerCase(), standard = this.listing.suite === "standard";
    this.shown = this.entries.filter((entry) =>
      `${entry.id} ${entry.instruction}`.toLowerCase().includes(search) &&
      FILTERS.every((name) => !byId(name).value || this.valuesOf(entry)[name].includes(byId(name).value)));
    for (const entry of this.shown.filter(({ button }) => !button)) {
      const { id, attempts, family, variants, instruction } = entry, failed = attempts.find((attempt) => attempt?.cause);
      const sign = (attempt) => el(!attempt ? "b.faint" : attempt.success ? "b.good" : "b.bad", { title: verdictOn(attempt) }, !attempt ? "–" : attempt.success ? "✓" : "✗");
      const about = [this.lives ? family : !standard ? instruction : !failed && variants.join(", "), failed && verdictOn(failed)];
      entry.mark = el("span.mark");
      entry.button = el("button", { title: instruction, click: () => this.open(id) },
        attempts.map(sign), el("span.grow", {}, id, el("small", {}, entry.mark, about.filter(Boolean).join(" · "))));
    }
    fill(byId("episodes"), this.shown.map((entry) => entry.button));
    fill(byId("count"), `${this.shown.length} of ${plural(this.entries.length, standard ? "episode" : "task")}`);
    this.showVerdicts();
    this.showChosen();
  },

  /** The address names a task, a step and a panel, so that it can be passed on. With less, the first failure opens. */
  follow() {
    const [name, step, panel] = location.hash.slice(1).split("/");
    const named = this.entries.filter(({ id }) => !name || id === name || id.startsWith(`${name}-`));
    const entry = named.find(({ attempts }) => attempts.some((attempt) => attempt?.cause)) ?? named[0];
    if (entry) this.open(entry.id, /^\d+$/.test(step) ? Number(step) : null, panel);
    else this.showMissing(name);
  },

  showMissing(name, why = null) {
    const { source, ...settings } = this.listing.command, quoted = (word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
    const part = why ? name : this.listing.undrawn.find((id) => `${name}-`.startsWith(`${id}-`) || id.startsWith(`${name}-`));
    const options = Object.entries({ episode: part, ...settings }).map(([option, value]) => `--${option} ${quoted(value ?? "")}`);
    clearTimeout(this.addressing);
    Object.assign(this, { id: null, stage: null, task: null });
    this.showChosen();
    byId("task").hidden = true;
    fill(byId("missing"), part
      ? [el("h2", {}, why ?? `${name} has not been drawn`), el("p", {}, "Run this command, and then reload the page."), el("pre", {}, `emem-bench view ${quoted(source)} ${options.join(" ")}`)]
      : [el("h2", {}, `There is no ${name} here`), el("p", {}, `${this.listing.title} has no such episode or task. Choose one from the list.`)]).hidden = false;
  },

  async open(id, step = null, panel = null) {
    const { part } = this.entries.find((entry) => entry.id === id), opening = this.opening = {};
    clearTimeout(this.addressing);
    this.id = id;
    this.showChosen();
    if (this.part?.id !== part) {
      this.stage = this.task = null;
      const loaded = await loadPart(part).catch((error) => error);
      if (opening !== this.opening || id !== this.id) return;
      if (loaded instanceof Error) return this.showMissing(part, loaded.message);
      this.part = loaded;
    }
    const task = this.part.tasks.find((each) => each.id === id), beside = !this.lives && this.stage?.tasks.includes(task);
    this.task = task;
    if (!this.stage?.tasks.includes(task)) this.stage = new (this.lives ? LifeStage : TwinStage)(task);
    byId("missing").hidden = true;
    byId("task").hidden = false;
    this.stage.choose(task);
    this.showHeading();
    this.showVerdicts();
    this.step = step ?? (beside ? this.step : task.facts.length ? Math.max(...task.deciding) : task.opens - 1);
    // In a life a look at any step leads to the panel of steps, so another task starts again from its explanation.
    const tab = this.tabOf(panel), looked = this.lives && step === null && this.tab === this.tabOf("steps");
    this.showTab(tab >= 0 ? tab : looked ? 0 : this.tab);
  },

  tabOf(panel) { return this.panels.findIndex(([name]) => name.toLowerCase() === panel); },

  showHeading() {
    const { task, lives, stage } = this, { steps, writes } = task.episode;
    const asked = lives && `${task.speaker} asks on day ${stage.dayAt(task.history - 1).number}, ${steps[task.history - 1].time.replace(/ .* /, " ")}.`;
    fill(byId("instruction"), task.instruction);
    fill(byId("about"), [task.family, ...task.variants, task.sense].filter(Boolean).map((name) => chip(name)),
      el("span.faint", {}, asked, lives && [" Answer: ", el("b.answer", {}, task.right), "."],
        task.facts.length > 0 && ` The last clue came ${plural(task.gap, "step")} before${lives ? "" : " the task"}.`, !lives && ` Home: ${task.part.home}`));
    byId("show-boxes").hidden = !steps.some((step) => captioned(step).some(([, box]) => box) || writes.some((run) => run.steps[step.index]?.perceived));
    byId("step").max = stage.order.length - 1;
  },

  async showTab(tab) {
    const { task, panels } = this, focused = byId("tabs").contains(document.activeElement);
    if (!panels[tab]) return;
    Object.assign(this, { tab, panel: {} });
    fill(byId("tabs"), panels.map(([name], n) =>
      el("button", { role: "tab", "aria-selected": String(n === tab), click: () => this.showTab(n) }, name, " ", el("kbd", {}, n + 1))));
    fill(byId("runs"), task.attempts.length > 1 && (tab > 0 || !this.lives) && this.listing.runs.map(({ label }, run) =>
      el("button", { title: `Show the steps, trace and graph of ${label}`, "aria-pressed": String(run === this.run), click: () => this.showRun(run) }, `Run ${"AB"[run]}`)));
    if (focused) byId("tabs").children[tab].focus();
    this.go(this.step);
    if (!task.traces && task.attempts.length) {
      task.traces = await load(`${task.folder}/${task.id}.js`).catch((error) => {
        this.alert(`${error.message} Delete the folder ${task.folder}, and run \`view\` again.`);
        return task.attempts.map(() => []);
      });
      if (task !== this.task || tab !== this.tab) return;
    }
    this.panel = panels[tab][1](task);
    fill(byId("panel"), this.panel.node).dataset.task = task.id;
    this.panel.showStep?.(this.step);
  },

  showRun(run) {
    if (run === this.run || !this.listing.runs[run]) return;
    Object.assign(this, { run, stage: null });
    this.open(this.id, this.step);
  },

  showChosen() {
    for (const { id, button } of this.shown) {
      button.ariaCurrent = id === this.id ? "true" : null;
      if (id === this.id) button.scrollIntoView({ block: "nearest" });
    }
  },

  showVerdicts() {
    for (const { id, mark } of this.lives ? [] : this.shown) {
      const [kind, text] = MARKS[this.review.of(id).verdict] ?? [];
      fill(mark, kind && el(kind, {}, text));
    }
    for (const controls of this.stage?.verdicts ?? []) controls.show();
    const [accepted, rejected] = ["accept", "reject"].map((verdict) => this.review.count(verdict));
    fill(byId("tally"), accepted + rejected > 0 && `${accepted} accepted, ${rejected} rejected`);
  },

  /** To that step, or to the last one before it: a life skips the indices of its other tasks. */
  go(index) {
    const { order } = this.stage, place = Math.max(order.findLastIndex((each) => each <= index), 0);
    this.step = order[place];
    byId("step").value = place;
    this.stage.showStep(this.step);
    this.panel.showStep?.(this.step);
    fill(byId("position"), `step ${this.step} of ${order.at(-1)}`);
    clearTimeout(this.addressing);  // Browsers limit how often the address may change.
    const address = `#${this.id}/${this.step}/${this.panels[this.tab][0].toLowerCase()}`;
    this.addressing = setTimeout(() => history.replaceState(null, "", address), 200);
  },

  /** Goes to a step and shows it, which in a life only the panel of steps does. */
  visit(index, run = this.run) {
    const tab = this.tabOf("steps");
    this.showRun(run);
    this.go(index);
    if (this.lives && this.tab !== tab) this.showTab(tab);
  },

  toClue(direction) {
    const clues = this.stage.clues.filter((step) => direction * (step - this.step) > 0);
    this.visit(!clues.length ? this.step : direction > 0 ? Math.min(...clues) : Math.max(...clues));
  },

  toTwin() {
    const id = this.stage.twinId;
    if (this.entries.some((entry) => entry.id === id)) this.open(id);
    else if (id) location.hash = id;
  },

  move(by) {
    const place = this.shown.findIndex((entry) => entry.id === this.id);
    const next = this.shown[place < 0 ? 0 : place + by];
    if (next) this.open(next.id);
  },

  zoom() {
    this.zoomed = byId("task").classList.toggle("zoomed");
    byId("zoom").setAttribute("aria-pressed", this.zoomed);
    this.stage.choose(this.task);
    this.go(this.step);
  },

  alert(text) { fill(byId("trouble"), text).parentNode.hidden = !text; },

  async loadReview(input) {
    const [file] = input.files;
    await this.review.load(file).then(() => this.alert(""), (error) => this.alert(`${file.name} was not loaded: ${error.message}`));
    input.value = "";
  },

  listen() {
    const toPlace = (place) => this.visit(this.stage.order[clamp(place, 0, this.stage.order.length - 1)]);
    const ofTask = {
      ...scrubKeys(() => this.stage.order.indexOf(this.step), toPlace),
      ...Object.fromEntries([0, 1, 2, 3, 4].map((n) => [n + 1, () => this.showTab(n)])),
      "[": () => this.toClue(-1),
      "]": () => this.toClue(1),
      t: () => this.visit(this.lives ? this.task.opens : this.task.opens - 1),
      x: () => this.toTwin(),
      c: () => this.showRun(1 - this.run),
      z: () => this.zoom(),
      w: () => byId("task").classList.toggle("wide"),
      b: () => byId("show-boxes").setAttribute("aria-pressed", !byId("task").classList.toggle("unboxed")),
      a: () => this.stage.verdict.give("accept"),
      r: () => this.stage.verdict.give("reject"),
      u: () => this.stage.verdict.give(null),
    };
    const keys = {
      ...Object.fromEntries(Object.entries(ofTask).map(([key, act]) => [key, (event) => this.stage && act(event)])),
      j: () => this.move(1),
      k: () => this.move(-1),
      s: () => this.review.save(),
      "/": () => byId("search").focus(),
      "?": () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
    };
    listenForKeys(keys);
    const buttons = { "previous-clue": "[", "next-clue": "]", "to-task": "t", zoom: "z", "show-boxes": "b", save: "s", "show-help": "?" };
    for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", keys[key]);
    byId("filters").addEventListener("input", () => {
      this.filter();
      if (!this.shown.some((entry) => entry.id === this.id)) this.move(0);
    });
    byId("search").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
    byId("step").addEventListener("input", (event) => this.stage && toPlace(Number(event.target.value)));
    byId("dismiss").addEventListener("click", () => this.alert(""));
    byId("load").addEventListener("click", () => byId("review-file").click());
    byId("review-file").addEventListener("change", (event) => this.loadReview(event.target));
    addEventListener("hashchange", () => this.follow());
  },
};

load("listing.js").then((listing) => viewer.start(listing), (error) => viewer.alert(`${error.message} Run \`view\` again.`));
