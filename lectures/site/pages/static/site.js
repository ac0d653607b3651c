// Fits the theme to a phone and to paper: says where more lies to the side, and closes the menu after use.
"use strict";

// Output that is laid out in columns cannot wrap. All other listings do.
for (const listing of document.querySelectorAll(".highlight-text pre")) {
  const text = listing.textContent ?? "";
  listing.classList.toggle("columns", !isFinding(text) && /\S {3,}\S/.test(text));
}

const cutWatcher = new ResizeObserver(changes => {
  for (const {target} of changes) target.classList.toggle("cut", target.scrollWidth > target.clientWidth + 1);
});
// The fonts decide how wide a formula is.
window.addEventListener("load", async () => {
  await document.fonts.ready;
  document.querySelectorAll("pre.columns, .math.display, table.docutils").forEach(it => cutWatcher.observe(it));
});

const menuButton = /** @type {HTMLElement} */ (document.querySelector(".wy-nav-top .fa-bars"));
menuButton.tabIndex = 0;
menuButton.setAttribute("role", "button");
menuButton.setAttribute("aria-label", "Menu and search");
menuButton.addEventListener("keydown", event => event.key === "Enter" && menuButton.click());

// A result on the same page loads nothing, so the menu would stay in front of it.
document.querySelector(".wy-nav-side")?.addEventListener("click", event => {
  const isResult = /** @type {Element} */ (event.target).closest(".search-results a");
  if (isResult && document.querySelector(".wy-nav-side.shift")) menuButton.click();
});

// Nobody can unfold an answer on paper.
window.addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details")].filter(it => !it.open);
  for (const answer of folded) answer.open = true;
  window.addEventListener("afterprint", () => folded.forEach(answer => (answer.open = false)), {once: true});
});
