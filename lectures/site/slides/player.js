// Plays a deck: the keys, the four views, and the speaker's window. The address ends in #SLIDE or #SLIDE.STEP.
"use strict";

const slideWidth = 1280;
const slideHeight = 720;
const isSpeaker = location.search === "?speaker";

/** Each slide stands in a frame that has its scaled size, and the frame stands on a page with the slide's notes. */
const deck = [...document.querySelectorAll("section.slide")].map((slide, index) => {
  const page = Object.assign(document.createElement("div"), {className: "page"});
  const frame = Object.assign(document.createElement("div"), {className: "frame"});
  const notes = [...slide.querySelectorAll(".notes")];
  slide.replaceWith(page);
  frame.append(slide);
  page.append(frame, ...notes);
  slide.setAttribute("data-number", String(index + 1));
  prepareSlide(slide);
  const minutes = Number(notes[0]?.textContent?.match(/^\s*(\d+(\.\d+)?) min\./)?.[1] ?? 0);
  return {page, notes, minutes, steps: stepsOf(slide)};
});

let position = {slide: 0, step: 0};
/** The audience's window for the speaker's, and the reverse. Pages from file: may only post messages to each other. */
let partner = /** @type {Window | null} */ (isSpeaker ? window.opener : null);
/** The lecture's clock starts when the speaker first leaves the title. */
let startTime = /** @type {number | undefined} */ (undefined);

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/**
 * @param {number} value
 * @param {number} last
 */
const clamped = (value, last) => Math.max(0, Math.min(value, last));

/** @param {number} seconds */
function asClock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/**
 * Returns the seconds that the notes plan for the first `count` slides.
 * @param {number} count
 */
function plannedFor(count) {
  return 60 * deck.slice(0, count).reduce((sum, slide) => sum + slide.minutes, 0);
}

function showClock() {
  const elapsed = startTime === undefined ? 0 : (Date.now() - startTime) / 1000;
  const [from, to] = [plannedFor(position.slide), plannedFor(position.slide + 1)];
  byId("clock").classList.toggle("behind", elapsed > to);
  byId("clock").textContent = `${asClock(elapsed)} of ${asClock(plannedFor(deck.length))}
    Slide ${position.slide + 1} of ${deck.length}, step ${position.step} of ${deck[position.slide].steps.length}.
    Planned from ${asClock(from)} to ${asClock(to)}. T sets the clock to ${asClock(from)}.`;
}

/**
 * @param {number} slide
 * @param {number} step
 */
function show(slide, step) {
  slide = clamped(slide, deck.length - 1);
  const {page, notes, steps} = deck[slide];
  const left = deck[position.slide];
  showSteps(left.steps, Infinity);
  left.page.classList.remove("current");
  position = {slide, step: clamped(step, steps.length)};
  showSteps(steps, position.step);
  page.classList.add("current");
  page.scrollIntoView({block: "nearest"});
  history.replaceState(null, "", `#${slide + 1}${position.step > 0 ? "." + position.step : ""}`);
  byId("keys").classList.toggle("offered", slide === 0);
  byId("speaker-notes").replaceChildren(...notes.map(it => it.cloneNode(true)));
  if (slide > 0 && startTime === undefined) startTime = Date.now() - 1000 * plannedFor(slide);
  showClock();
}

/**
 * Moves both windows.
 * @param {number} slide
 * @param {number} step
 */
function go(slide, step, black = false) {
  show(slide, step);
  document.body.classList.toggle("black", black);
  partner?.postMessage({...position, black}, "*");
}

function forward() {
  if (position.step < deck[position.slide].steps.length) go(position.slide, position.step + 1);
  else if (position.slide + 1 < deck.length) go(position.slide + 1, 0);
}

function back() {
  if (position.step > 0) go(position.slide, position.step - 1);
  else if (position.slide > 0) go(position.slide - 1, Infinity);
}

function fit() {
  const {clientWidth: width, clientHeight: height} = document.documentElement;
  /** @type {Record<string, number>} */
  const scales = {
    show: Math.min(width / slideWidth, height / slideHeight),
    speaker: Math.min(0.56 * width / slideWidth, 0.6 * height / slideHeight),
    overview: (width / Math.ceil(width / 500) - 24) / slideWidth,
    notes: Math.min(width - 24, 900) / slideWidth,
  };
  document.body.style.setProperty("--scale", String(scales[document.body.dataset.view ?? "show"]));
  document.body.style.setProperty("--preview-scale", String(0.55 * scales.speaker));
}

/**
 * Enters a view, or leaves it if it is the present one.
 * @param {string} [view]
 */
function toggleView(view) {
  const usual = isSpeaker ? "speaker" : "show";
  document.body.dataset.view = view && view !== document.body.dataset.view ? view : usual;
  fit();
  show(position.slide, position.step);
}

function showAddress() {
  const [, slide = 1, step = 0] = location.hash.match(/^#(\d+)(?:\.(\d+))?$/) ?? [];
  const named = deck.findIndex(it => "#" + it.page.querySelector(".slide")?.id === decodeURI(location.hash));
  go(named >= 0 ? named : Number(slide) - 1, Number(step));
}

/**
 * A clicker sends PageDown and PageUp, or arrows. Its other buttons send F5 and a full stop.
 * @type {[string[], () => void][]}
 */
const keyActions = [
  [["PageDown", "ArrowRight", "ArrowDown", " ", "Enter"], forward],
  [["PageUp", "ArrowLeft", "ArrowUp", "Backspace"], back],
  [["Home"], () => go(0, 0)],
  [["End"], () => go(deck.length - 1, Infinity)],
  [["b", "."], () => go(position.slide, position.step, !document.body.classList.contains("black"))],
  [["f", "F5"], () => document.documentElement.requestFullscreen()],
  [["o"], () => toggleView("overview")],
  [["n"], () => toggleView("notes")],
  [["Escape"], () => toggleView()],
  [["t"], () => (startTime = Date.now() - 1000 * plannedFor(position.slide))],
  [["s"], () => isSpeaker || (partner = window.open("?speaker" + location.hash, "speaker", "width=1200,height=720"))],
];

document.addEventListener("keydown", event => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = keyActions.find(([keys]) => keys.includes(key))?.[1];
  const followsLink = key === "Enter" && event.target instanceof HTMLAnchorElement;
  if (!action || followsLink || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

// A click or a tap goes on, or goes back in the left quarter. In the overview it chooses a slide.
deck.forEach(({page}, index) => page.addEventListener("click", event => {
  if (/** @type {Element} */ (event.target).closest("a") || String(getSelection()) !== "") return;
  if (document.body.dataset.view === "overview") {
    go(index, 0);
    toggleView();
  } else if (document.body.dataset.view !== "notes") {
    (event.clientX < innerWidth / 4 ? back : forward)();
  }
}));

window.addEventListener("message", ({source, data}) => {
  // After a reload, the audience's window learns again of the window that it opened.
  const sender = /** @type {Window | null} */ (source);
  if (sender !== partner && sender?.opener !== window) return;
  partner = sender;
  show(data.slide, data.step);
  document.body.classList.toggle("black", data.black);
});
window.addEventListener("hashchange", showAddress);
window.addEventListener("resize", fit);
if (isSpeaker) setInterval(showClock, 500);

// Until a view is chosen, all slides are laid out at their own size. A layout makes the browser fetch their fonts.
document.body.getBoundingClientRect();
const playerReady = document.fonts.ready.then(() => {
  document.querySelectorAll(".slide").forEach(enlargeIfRoom);
  showAddress();
  toggleView();
});
