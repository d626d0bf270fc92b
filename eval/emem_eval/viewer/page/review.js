// A reviewer's verdicts, in the form that `emem-bench export hf --rejected` reads.
"use strict";

class Review {
  constructor(dataset, changed) {
    Object.assign(this, { dataset, changed, verdicts: new Map(), key: `emem-bench review ${dataset}`, safe: true });
    this.restore();
    addEventListener("storage", () => { this.restore(); changed(); });
    addEventListener("beforeunload", (event) => this.safe || event.preventDefault());
  }

  /** The browser keeps a copy, where it lets a page from disk keep anything. */
  restore() {
    try {
      this.verdicts = this.parse(localStorage.getItem(this.key));
    } catch { /* There is none. */ }
  }

  keep() {
    try {
      localStorage.setItem(this.key, this.text());
    } catch {
      this.safe = false;
    }
    this.changed();
  }

  of(episode) {
    return this.verdicts.get(episode) ?? { verdict: null, reason: "" };
  }

  give(episode, verdict, reason = this.of(episode).reason) {
    if (verdict) this.verdicts.set(episode, { verdict, reason });
    else this.verdicts.delete(episode);
    this.keep();
  }

  count(verdict) {
    return [...this.verdicts.values()].filter((given) => given.verdict === verdict).length;
  }

  text() {
    return JSON.stringify({ dataset: this.dataset, verdicts: Object.fromEntries([...this.verdicts].sort()) }, null, 1);
  }

  parse(text) {
    let review;
    try {
      review = JSON.parse(text);
    } catch (error) {
      throw new Error(`it is not the JSON that “Save review” writes. ${error.message}`);
    }
    if (review?.verdicts?.constructor !== Object) throw new Error("it has no verdicts");
    if (review.dataset && review.dataset !== this.dataset) throw new Error("it is a review of another dataset");
    return new Map(Object.entries(review.verdicts).map(([episode, given]) => {
      if (!["accept", "reject"].includes(given?.verdict)) throw new Error(`${episode} is neither accept nor reject`);
      return [episode, { verdict: given.verdict, reason: String(given.reason ?? "") }];
    }));
  }

  /** The file's verdicts are added to those given here, and replace them where they differ. */
  async load(file) {
    for (const [episode, given] of this.parse(await file.text())) this.verdicts.set(episode, given);
    this.keep();
  }

  save() {
    const href = URL.createObjectURL(new Blob([this.text(), "\n"], { type: "application/json" }));
    el("a", { href, download: "review.json" }).click();
    this.safe = true;
  }
}

/** A verdict that is given again stays as it is. Only Undo takes one back, with its reason. */
class VerdictControls {
  constructor(id, noun = "") {
    const { review } = viewer;
    this.id = id;
    this.accept = el("button.good.accept", { click: () => this.give("accept") }, `Accept${noun}`);
    this.reject = el("button.bad.reject", { click: () => this.give("reject") }, `Reject${noun}`);
    this.undo = el("button.undo", { click: () => this.give(null) }, "Undo");
    this.reason = el("input.reason", {
      "aria-label": `Reason for the verdict on ${id}`,
      placeholder: "Reason",
      input: () => review.give(id, review.of(id).verdict, this.reason.value),
      keydown: (event) => event.key === "Enter" && this.reason.blur(),
    });
    this.node = el("div.row.verdict", {}, this.accept, this.reject, this.undo, this.reason);
  }

  give(verdict) {
    viewer.review.give(this.id, verdict);
    if (verdict === "reject") this.reason.focus();
  }

  show() {
    const { verdict, reason } = viewer.review.of(this.id);
    this.accept.setAttribute("aria-pressed", verdict === "accept");
    this.reject.setAttribute("aria-pressed", verdict === "reject");
    this.reason.hidden = this.undo.hidden = !verdict;
    if (this.reason.value !== reason) this.reason.value = reason;
  }
}
