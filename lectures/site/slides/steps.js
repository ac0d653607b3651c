// Prepares a slide as pandoc wrote it, and finds its steps. docs/slides.md describes the source.
"use strict";

/**
 * What one press of the clicker changes.
 * @typedef {object} Step
 * @property {Element[]} adds  these appear, and stay
 * @property {Element[]} marks  these are highlighted or shown during this step alone
 */

/**
 * Lets a picture fill the room that the text leaves. A picture that has steps is replaced with its SVG, which the deck
 * holds in a <template>, because a page cannot reach into an <img>.
 * @param {HTMLImageElement} image
 */
function prepareFigure(image) {
  const address = image.getAttribute("src");
  const template = [...document.querySelectorAll("template")].find(it => it.dataset.figure === address);
  const drawing = image.closest(".build") && template?.content.querySelector("svg");
  const figure = drawing ? document.importNode(drawing, true) : image;
  figure.classList.add("figure");
  if (drawing) {
    figure.setAttribute("role", "img");
    figure.setAttribute("aria-label", image.alt);
  }
  const paragraph = image.parentElement;
  (paragraph?.matches("p") && paragraph.childNodes.length === 1 ? paragraph : image).replaceWith(figure);
}

/**
 * Wraps what follows a pause, as pandoc does except inside a column.
 * @param {Element} pause
 */
function preparePause(pause) {
  const rest = Object.assign(document.createElement("div"), {className: "incremental"});
  while (pause.nextSibling) rest.append(pause.nextSibling);
  pause.replaceWith(rest);
}

/** @param {Element} slide */
function prepareSlide(slide) {
  [...slide.querySelectorAll("p")].filter(it => it.textContent === ". . .").forEach(preparePause);
  slide.querySelectorAll("img").forEach(prepareFigure);
  for (const paragraph of slide.querySelectorAll("p")) {
    const first = paragraph.firstChild;
    if (first?.nodeName === "STRONG" && /^Ask\b/.test(first.textContent ?? "")) paragraph.classList.add("ask");
    const isAllItalic = first?.nodeName === "EM" && paragraph.childNodes.length === 1;
    if (isAllItalic && paragraph.previousElementSibling?.matches("table, .figure")) paragraph.classList.add("caption");
  }
}

/**
 * Sets a slide's text and tables in larger type, if they then still fit. The slide must be laid out at its own size.
 * @param {Element} slide
 */
function enlargeIfRoom(slide) {
  if (slide.querySelector(".figure, .columns, .small") || slide.matches(".title-slide")) return;
  slide.classList.add("roomy");
  const edge = slide.getBoundingClientRect();
  const margin = 50;
  const parts = [...slide.querySelectorAll("p, li, pre, table, .katex-html > *")].map(it => it.getBoundingClientRect());
  slide.classList.toggle("roomy", parts.every(it => it.bottom < edge.bottom - margin && it.right < edge.right - margin));
}

/**
 * Returns the steps of a `::: build`. Its figures, tables, lists and marked lines advance together.
 * @param {HTMLElement} build
 * @returns {Step[]}
 */
function stepsOfBuild(build) {
  /** @type {Step[]} */
  const steps = [];
  const step = (/** @type {number} */ number) => (steps[number] ??= {adds: [], marks: []});
  for (const group of build.querySelectorAll("g")) {
    if (group.dataset.step) step(Number(group.dataset.step)).adds.push(group);
    if (group.dataset.only) step(Number(group.dataset.only)).marks.push(group);
  }
  for (const list of build.querySelectorAll("tbody, :is(ul, ol):not(li *)")) {
    [...list.children].forEach((item, index) => step(index + 1).adds.push(item));
  }
  const lines = [...build.querySelectorAll(".line")];
  (build.dataset.lines?.match(/\S+/g) ?? []).forEach((ranges, index) => {
    for (const range of ranges.split(",")) {
      const ends = range.split("-").map(Number);
      const [first, last] = [ends[0], ends[ends.length - 1]];
      if (!(first >= 1 && first <= last && last <= lines.length)) console.error(`A listing has no lines ${range}.`);
      step(index + 1).marks.push(...lines.slice(first - 1, last));
    }
  });
  return steps.filter(Boolean);
}

/**
 * Returns a slide's steps in the order of its source. Pandoc wraps what follows a pause in a div.incremental.
 * @param {Element} slide
 * @returns {Step[]}
 */
function stepsOf(slide) {
  /** @type {NodeListOf<HTMLElement>} */
  const parts = slide.querySelectorAll("div.incremental, :is(ul, ol).incremental > li, .build");
  return [...parts].flatMap(part => (part.matches(".build") ? stepsOfBuild(part) : [{adds: boxesOf(part), marks: []}]));
}

/**
 * Returns the outermost elements of a part that have a box. Only those can be made transparent.
 * @param {Element} part
 * @returns {Element[]}
 */
function boxesOf(part) {
  return part.matches("div:is(.incremental, .build, .small, .large)") ? [...part.children].flatMap(boxesOf) : [part];
}

/**
 * Shows a slide as it is after `taken` of its steps.
 * @param {Step[]} steps
 * @param {number} taken
 */
function showSteps(steps, taken) {
  for (const step of steps) {
    for (const part of step.adds) part.classList.remove("later");
    for (const part of step.marks) part.classList.remove("marked");
  }
  for (const step of steps.slice(taken)) for (const part of step.adds) part.classList.add("later");
  for (const part of steps[taken - 1]?.marks ?? []) part.classList.add("marked");
}
