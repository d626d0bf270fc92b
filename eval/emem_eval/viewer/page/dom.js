// Building pages. Strings only ever become text nodes, so nothing from a model or a file is read as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const words = (name) => String(name).replaceAll("_", " ");
const list = (value) => (Array.isArray(value) ? value : []);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function fill(node, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  node.replaceChildren();
  for (const child of shown) node.append(child instanceof Node ? child : String(child));
  return node;
}

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** `el("p.note.bad", {title: "why", click: listener}, "text", child)` */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** False where the feedback only repeats a `goto`. */
const tellsMore = (step) => !step.ok || step.feedback !== `You are at the ${step.action.slice("goto ".length)}.`;

/** What a step said, under its frame. */
function stepText(step, index) {
  return [
    el("p.action", {}, index !== "" && el("span.index", {}, index), step.action),
    el("p.room", {}, [step.room, step.time].filter(Boolean).join(", ")),
    tellsMore(step) && el(step.ok ? "p.feedback" : "p.feedback.bad", {}, step.feedback),
    step.speech && el("p.speech", {}, step.speaker && `${step.speaker}: `, `“${step.speech}”`),
  ];
}

/** Runs `keys[event.key]`, unless the key belongs to a field or to the browser. A menu keeps only the keys that move in it. */
function listenForKeys(keys) {
  document.addEventListener("keydown", (event) => {
    const field = event.target.matches("input:not([type=range]), textarea, select");
    if (field && event.key === "Escape") {
      event.preventDefault();  // It would empty a search field.
      event.target.blur();
    }
    const taken = field && !(event.target.matches("select") && event.key.length === 1);
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key](event);
  });
}

/** The keys that move through steps. */
function scrubKeys(current, go) {
  return {
    ArrowLeft: (event) => go(current() - (event.shiftKey ? 10 : 1)),
    ArrowRight: (event) => go(current() + (event.shiftKey ? 10 : 1)),
    Home: () => go(0),
    End: () => go(Infinity),
  };
}
