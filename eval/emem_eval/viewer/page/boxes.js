// A frame, with boxes over it: what a run's perceiver reported, or else those of the step's caption.
"use strict";

const isBox = (box) => Array.isArray(box) && box.length === 4 && box.every(Number.isFinite);

/** Each thing's text and box, or nothing if the run had no perceiver. */
function perceived(task, step) {
  const things = task.written(step).perceived;
  return things && list(things).filter(Array.isArray).map(([text, box]) => [asText(text), box]);
}

function captioned(step) {
  return step.seen.map((text) => {
    const [, name, box] = /^(.*) (\[\d+(, \d+){3}\])$/.exec(text) ?? [];
    return name ? [name, JSON.parse(box)] : [text, null];
  });
}

/** The picture is centred in a square. Small boxes come last, so that the pointer reaches them. */
function boxesOver(image, things, task) {
  const { naturalWidth: width, naturalHeight: height } = image, side = Math.max(width, height, 1);
  const share = (pixels) => `${(100 * pixels) / side}%`;
  const area = ([, [left, top, right, bottom]]) => (right - left) * (bottom - top);
  return things.filter(([, box]) => isBox(box)).sort((one, other) => area(other) - area(one)).map(([text, [left, top, right, bottom]]) => {
    const style = { left: share(left + (side - width) / 2), top: share(top + (side - height) / 2), width: share(right - left), height: share(bottom - top) };
    const kinds = `${right - left > 0.45 * side ? ".broad" : top < 0.05 * side ? ".high" : ""}${left > 0.7 * side ? ".far" : ""}${task.isAbout(text) ? ".key" : ""}`;
    return el(`i.box${kinds}`, { style, title: text }, el("span", {}, text.replace(/ (on|in) .*/, "")));
  });
}

/** One image serves step after step, so that stepping does not flicker. */
class Picture {
  constructor(attributes = {}) {
    this.frame = el("img.frame", { load: () => this.showBoxes() });
    this.boxes = el("div.boxes");
    this.blank = el("p.blank", {}, "This frame was not drawn. ", el("code", {}, "view --all-frames"), " draws every one.");
    this.node = el("div.picture", attributes, this.frame, this.boxes, this.blank);
  }

  show(task, step, things, kinds = "") {
    Object.assign(this, { task, things });
    this.node.hidden = step.frame === undefined;  // A recorded step may have no picture.
    this.frame.hidden = !step.frame;
    this.blank.hidden = Boolean(step.frame);
    if (step.frame) this.frame.src = `${task.folder}/${step.frame}.jpg`;
    Object.assign(this.frame, { alt: `The frame after ${step.action}`, className: `frame ${kinds}` });
    this.showBoxes();
    return this;
  }

  showBoxes() {
    fill(this.boxes, !this.frame.hidden && this.frame.complete && boxesOver(this.frame, this.things, this.task));
  }
}
