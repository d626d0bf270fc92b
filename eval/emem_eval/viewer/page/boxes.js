// Boxes over a frame: what a run's perceiver reported, or else those of the step's caption.
"use strict";

const isBox = (box) => Array.isArray(box) && box.length === 4 && box.every(Number.isFinite);

/** By step index, each thing's text and box. Any agent may write a trace, so no shape is assumed. */
function perceivedIn(twins) {
  const events = twins.flatMap((twin) => eventsOf(twin, "perceived"));
  return new Map(events.map((event) => [event.step, list(event.things).filter(Array.isArray).map(([text, box]) => [asText(text), box])]));
}

function captioned(step) {
  return step.seen.map((text) => /^(.*) (\[\d+(, \d+){3}\])$/.exec(text)).filter(Boolean).map(([, name, box]) => [name, JSON.parse(box)]);
}

/** The picture is centred in a square. Small boxes come last, so that the pointer reaches them. */
function boxesOver(image, things) {
  const { naturalWidth: width, naturalHeight: height } = image, side = Math.max(width, height, 1);
  const share = (pixels) => `${(100 * pixels) / side}%`;
  const area = ([, [left, top, right, bottom]]) => (right - left) * (bottom - top);
  return things.filter(([, box]) => isBox(box)).sort((one, other) => area(other) - area(one)).map(([text, [left, top, right, bottom]]) => {
    const style = { left: share(left + (side - width) / 2), top: share(top + (side - height) / 2), width: share(right - left), height: share(bottom - top) };
    return el(top < 0.05 * side ? "i.box.high" : "i.box", { style, title: text }, el("span", {}, text.replace(/ (on|in) .*/, "")));
  });
}
