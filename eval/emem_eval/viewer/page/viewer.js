// The page as a whole: the list and its filters, the open pair, and the keys.
"use strict";

const PANELS = [["Home", homePanel], ["Steps", stepsPanel], ["Trace", tracePanel], ["Entity graph", graphPanel]];
const FILTERS = ["family", "variant", "outcome", "verdict"];
const MARKS = { accept: ["span.good", "accepted"], reject: ["span.bad", "rejected"] };

/** A recorded episode is shown a task at a time, as a pair without a twin. */
function oneTask(whole, id) {
  const task = whole.twins.find((each) => each.id === id);
  const twin = { ...task, steps: [...whole.steps.slice(0, task.history), ...task.steps] };
  return { ...whole, ...task, id: whole.id, twins: [twin], whole };
}

const viewer = {
  listing: null, review: null, episodes: [], shown: [], episode: null, pair: null, cards: [], panel: {}, step: 0, tab: 0,

  get twin() { return this.pair.twins.find((twin) => twin.id === this.episode); },
  get card() { return this.cards.find((card) => card.twin.id === this.episode); },
  get last() { return Math.max(...this.pair.twins.map((twin) => twin.steps.length)) - 1; },
  get panels() { return PANELS.slice(this.pair.places ? 0 : 1, this.listing.track ? 4 : 2); },

  start(listing) {
    this.listing = listing;
    this.review = new Review(listing.dataset, () => this.showVerdicts());
    this.episodes = listing.pairs.flatMap((pair) => pair.twins.map((twin) => ({ ...pair, ...twin, pair })));
    document.title = `${listing.title} · emem-bench`;
    fill(byId("title"), listing.title);
    fill(byId("terms"), listing.terms);
    fill(byId("notes"), listing.notes.map((note) => el("p", {}, note)));
    fill(byId("legend"), legend(listing.track));
    for (const name of FILTERS) {
      const values = [...new Set(this.episodes.flatMap((episode) => this.valuesOf(episode)[name]))].sort();
      const choices = name === "verdict" ? ["accept", "reject", "none yet"] : values;
      fill(byId(name), el("option", { value: "" }, `any ${name}`), choices.map((value) => el("option", { value }, value)));
    }
    byId("outcome").hidden = !listing.track;
    this.listen();
    this.filter();
    this.follow();
    byId("main").focus();  // So that the keys for up and down scroll it.
  },

  valuesOf({ id, family, variants, outcome }) {
    return {
      family: [family],
      variant: variants,
      outcome: !outcome ? ["not run"] : outcome.success ? ["success"] : ["failure", `failure: ${verdictOn(outcome)}`],
      verdict: [this.review.of(id).verdict ?? "none yet"],
    };
  },

  /** A verdict does not filter the list again, so that an episode stays in it while its reason is typed. */
  filter() {
    const search = byId("search").value.trim().toLowerCase();
    this.shown = this.episodes.filter((episode) =>
      `${episode.id} ${episode.instruction}`.toLowerCase().includes(search) &&
      FILTERS.every((name) => !byId(name).value || this.valuesOf(episode)[name].includes(byId(name).value)));
    for (const episode of this.shown) {
      const { id, outcome, variants, instruction, pair } = episode;
      episode.mark = el("span");
      episode.button = el("button", { click: () => this.open(id) },
        outcome && el(outcome.success ? "b.good" : "b.bad", { title: verdictOn(outcome) }, outcome.success ? "✓" : "✗"),
        el("span.grow", {}, id, el("small", {}, !pair.instruction ? instruction : outcome?.cause ? verdictOn(outcome) : variants.join(", "))),
        episode.mark);
    }
    fill(byId("episodes"), this.shown.map((episode) => episode.button));
    fill(byId("count"), `${this.shown.length} of ${plural(this.episodes.length, this.listing.pairs[0].instruction ? "episode" : "task")}`);
    this.showVerdicts();
    this.showChosen();
  },

  /** The address names an episode and a step, so that it can be passed on. */
  follow() {
    const [id, step] = location.hash.slice(1).split("/");
    const known = this.episodes.some((episode) => episode.id === id);
    this.open(known ? id : this.episodes[0].id, known && /^\d+$/.test(step) ? Number(step) : null);
  },

  open(id, step = null) {
    const { pair } = this.episodes.find((episode) => episode.id === id);
    Object.assign(this, { episode: id, wanted: { pair: pair.id, step } });
    this.showChosen();
    if (this.pair?.id === pair.id) return this.pair.whole ? this.receive(this.pair.whole) : this.showTwin(step ?? this.step);
    this.pair = null;
    const src = `pairs/${pair.id}/data.js`;
    const error = () => { byId("pair").hidden = true; fill(byId("trouble"), `${src} is missing. Run \`view\` again.`); };
    const script = el("script", { src, error, load: () => script.remove() });
    document.head.append(script);
  },

  receive(given) {
    if (given.id !== this.wanted.pair) return;
    const pair = this.pair = given.steps ? oneTask(given, this.episode) : given;
    this.cards = pair.twins.map((twin) => new TwinCard(pair, twin));
    fill(byId("trouble"));
    fill(byId("instruction"), pair.instruction);
    fill(byId("about"), [pair.family, ...pair.variants].map((name) => el("span.chip", {}, name)), el("span.faint", {}, pair.home));
    fill(byId("twins"), this.cards.map((card) => card.node));
    fill(byId("lanes"), pair.twins.map((twin) => lane(twin, this.last)), el("div", { id: "cursor" }));
    byId("show-boxes").hidden = !this.cards.some(({ perceived, twin }) => perceived.size || twin.steps.some((step) => captioned(step).length));
    byId("step").max = this.last;
    byId("pair").hidden = false;
    byId("main").scrollTop = 0;
    this.showVerdicts();
    this.showTwin(this.wanted.step ?? this.twin.history - 1 - this.twin.gap);
  },

  showTwin(step) {
    for (const card of this.cards) card.node.classList.toggle("chosen", card === this.card);
    this.step = step;
    this.showTab(this.tab);
  },

  showTab(tab) {
    if (!this.panels[tab]) return;
    const focused = byId("tabs").contains(document.activeElement);
    this.tab = tab;
    this.panel = this.panels[tab][1](this.pair, this.twin);
    fill(byId("tabs"),
      this.panels.map(([name], n) => el("button", { role: "tab", "aria-selected": String(n === tab), click: () => this.toTab(n) },
        name, " ", el("kbd", {}, n + 1))),
      el("span.faint", {}, `of ${this.episode}`));
    if (focused) byId("tabs").children[tab].focus();
    fill(byId("panel"), this.panel.node);
    this.go(this.step);
  },

  /** On a small screen the panel lies below the twins. */
  toTab(tab) {
    this.showTab(tab);
    const top = byId("panel").getBoundingClientRect().top;
    if (top > 0.6 * innerHeight) byId("main").scrollBy({ top: top - 0.45 * innerHeight, behavior: "smooth" });
  },

  showChosen() {
    for (const { id, button } of this.shown) {
      button.ariaCurrent = id === this.episode ? "true" : null;
      if (id === this.episode) button.scrollIntoView({ block: "nearest" });
    }
  },

  showVerdicts() {
    for (const { id, mark } of this.shown) {
      const [kind, text] = MARKS[this.review.of(id).verdict] ?? [];
      fill(mark, kind && el(kind, {}, text));
    }
    for (const card of this.cards) card.showVerdict();
    fill(byId("tally"), `${this.review.count("accept")} accepted, ${this.review.count("reject")} rejected`);
  },

  go(step) {
    this.step = byId("step").value = clamp(step, 0, this.last);
    for (const card of this.cards) card.showStep(this.step);
    this.panel.showStep?.(this.step);
    byId("cursor").style.left = `${(100 * this.step) / this.last}%`;
    fill(byId("position"), `step ${this.step} of ${this.last}`);
    clearTimeout(this.addressing);  // Browsers limit how often the address may change.
    this.addressing = setTimeout(() => history.replaceState(null, "", `#${this.episode}/${this.step}`), 200);
  },

  toClue(direction) {
    const clues = this.pair.twins.flatMap((twin) => twin.facts.flat()).filter((step) => direction * (step - this.step) > 0);
    if (clues.length) this.go(direction > 0 ? Math.min(...clues) : Math.max(...clues));
  },

  move(by) {
    const place = this.shown.findIndex((episode) => episode.id === this.episode);
    const next = this.shown[place < 0 ? 0 : place + by];
    if (next) this.open(next.id);
  },

  enlarge() { byId("twins").classList.toggle("large"); },

  async loadReview(input) {
    const [file] = input.files;
    try {
      await this.review.load(file);
      fill(byId("trouble"));
    } catch (error) {
      fill(byId("trouble"), `${file.name} was not loaded: ${error.message}`);
    }
    input.value = "";
  },

  listen() {
    const ofPair = {
      ...scrubKeys(() => this.step, (step) => this.go(step)),
      ...Object.fromEntries(PANELS.map((_, n) => [n + 1, () => this.toTab(n)])),
      "[": () => this.toClue(-1),
      "]": () => this.toClue(1),
      t: () => this.go(this.twin.history - 1),
      x: () => this.open((this.pair.twins.find((twin) => twin !== this.twin) ?? this.twin).id),
      z: () => this.enlarge(),
      b: () => byId("show-boxes").setAttribute("aria-pressed", !byId("twins").classList.toggle("unboxed")),
      a: () => this.card.judge("accept"),
      r: () => this.card.judge("reject"),
      u: () => this.card.judge(null),
    };
    const keys = {
      ...Object.fromEntries(Object.entries(ofPair).map(([key, act]) => [key, (event) => this.pair && act(event)])),
      j: () => this.move(1),
      k: () => this.move(-1),
      s: () => this.review.save(),
      "/": () => byId("search").focus(),
      "?": () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
    };
    listenForKeys(keys);
    const buttons = { "previous-clue": "[", "next-clue": "]", "to-task": "t", "show-boxes": "b", save: "s", "show-help": "?" };
    for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", keys[key]);
    byId("filters").addEventListener("input", () => {
      this.filter();
      if (!this.shown.some((episode) => episode.id === this.episode)) this.move(0);
    });
    byId("search").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
    byId("step").addEventListener("input", (event) => this.pair && this.go(Number(event.target.value)));
    for (const kind of ["pointerdown", "pointermove"]) {
      byId("lanes").addEventListener(kind, (event) => {
        const { left, width } = event.currentTarget.getBoundingClientRect();
        if (this.pair && event.buttons) this.go(Math.round(((event.clientX - left) / width) * this.last));
      });
    }
    byId("load").addEventListener("click", () => byId("review-file").click());
    byId("review-file").addEventListener("change", (event) => this.loadReview(event.target));
    addEventListener("hashchange", () => this.follow());
  },
};

// The data files call these.
function receiveListing(listing) { viewer.start(listing); }
function receivePair(pair) { viewer.receive(pair); }
