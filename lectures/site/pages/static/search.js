// Searches the sections of the site as the reader types: in the menu's box, and on search.html.
"use strict";

const siteRoot = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
const formulaMark = "\ufffc";
const mostWords = 20;
const fillerWords = new Set("a an and are do does how i in is of the to what why".split(" "));

/**
 * A query as regular expressions.
 * @typedef {object} Query
 * @property {RegExp[]} words  a section must hold all of these
 * @property {RegExp} phrase  the words, next to each other
 * @property {RegExp} term  the phrase, and nothing else
 */

/**
 * Reads what the reader typed. Punctuation only separates words, a word's ending may differ, and -ise is -ize.
 * @param {string} typed
 * @param {boolean} halfTyped  whether a word may be only the start of one
 * @returns {Query | undefined}
 */
function parseQuery(typed, halfTyped) {
  const plain = typed.normalize("NFKC").toLowerCase().replace(/['‘’ʼ]s\b/g, "");
  const all = plain.match(/[\p{L}\p{N}]+/gu)?.slice(0, mostWords);
  if (!all) return undefined;
  const telling = all.some(word => !fillerWords.has(word)) ? all.filter(word => !fillerWords.has(word)) : all;
  const letter = "[\\p{L}\\p{N}]";
  const endings = "ations?|ing|ed|es|e|(?<!s)s";
  const pattern = (/** @type {string} */ word) => {
    const stem = word.replace(new RegExp(`(?<=...)(${endings})$`), "").replace(/i[sz]/g, "i[sz]");
    return `(?<!${letter})${stem}${halfTyped ? letter + "*" : `(?:${endings})?(?!${letter})`}(?:['’]s)?`;
  };
  const phrase = all.slice(all.indexOf(telling[0]), all.lastIndexOf(telling[telling.length - 1]) + 1)
    .map(pattern).join("[^\\p{L}\\p{N}]{1,3}");
  return {
    words: telling.map(word => new RegExp(pattern(word), "giu")),
    phrase: new RegExp(phrase, "giu"),
    term: new RegExp(`^(?:the |an? |spanlab::|\\W|_)*${phrase}(?:\\(.*|\\W|_)*$`, "iu"),
  };
}

/**
 * Returns 0 unless the section holds every word. The section that explains a term scores highest: it has the term as
 * its heading, or in bold.
 * @param {SearchEntry} entry
 * @param {Query} query
 */
function scoreOf(entry, {words, phrase, term}) {
  const holds = (/** @type {string} */ text, /** @type {RegExp} */ pattern) => text.search(pattern) >= 0;
  if (!words.every(word => holds(entry.heading, word) || holds(entry.text, word))) return 0;
  /** @type {(texts: string[], asWhole: number, asPart: number) => number} */
  const points = (texts, asWhole, asPart) =>
    texts.some(text => term.test(text)) ? asWhole : texts.some(text => holds(text, phrase)) ? asPart : 0;
  const uses = entry.text.match(phrase)?.length ?? 0;
  const score = 1 + points([entry.heading], 100, 30) + points(entry.defined, 80, 20) + points(entry.listed, 15, 8) +
    5 * Math.log2(1 + uses) + words.filter(word => holds(entry.heading, word)).length +
    (uses > 0 && entry.defined.some(text => holds(text, words[0])) ? 20 : 0); // "the **exclusive** scan"
  // The lectures teach a term, and the other pages use it.
  return score * (entry.address.startsWith("lectures/") ? 1.5 : entry.address.startsWith("reference/") ? 0.4 : 1);
}

/**
 * Returns the sections that match, the best first.
 * @param {Query} query
 */
function sectionsFor(query) {
  const scored = searchIndex.map(entry => ({entry, score: scoreOf(entry, query)}));
  return scored.filter(it => it.score > 0).sort((a, b) => b.score - a.score).map(it => it.entry);
}

/** @param {string} tag @param {string} text @param {Element} parent */
function addElement(tag, text, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text}));
}

/**
 * Shows the words around the first match, with the matches marked and the formulas set.
 * @param {SearchEntry} entry
 * @param {Query} query
 * @param {Element} excerpt
 */
function showExcerpt({text, formulas, defined}, {words, phrase, term}, excerpt) {
  const definition = defined.find(it => term.test(it));
  const places = [definition ? text.indexOf(definition) : -1, ...[phrase, ...words].map(it => text.search(it))];
  const at = places.find(place => place >= 0) ?? 0;
  const start = text.lastIndexOf(" ", at - 60) + 1;
  const end = (text + " ").indexOf(" ", Math.min(text.length, at + 110));
  let formula = text.slice(0, start).split(formulaMark).length - 1;
  const special = new RegExp(`(${[formulaMark, phrase.source, ...words.map(word => word.source)].join("|")})`, "iu");
  if (start > 0) excerpt.append("… ");
  text.slice(start, end).split(special).forEach((piece, index) => {
    if (index % 2 === 0) excerpt.append(piece);
    else if (piece === formulaMark) katex.render(formulas[formula++], addElement("span", "", excerpt), katexOptions);
    else addElement("mark", piece, excerpt);
  });
  if (end < text.length) excerpt.append(" …");
}

/**
 * @param {string} typed
 * @param {number} limit  how many sections to show. A button shows the rest.
 * @param {Element} results
 */
function showResults(typed, limit, results) {
  results.replaceChildren();
  const [wholeWords, wordStarts] = [parseQuery(typed, false), parseQuery(typed, true)];
  if (!wholeWords || !wordStarts) return;
  const query = sectionsFor(wholeWords).length > 0 ? wholeWords : wordStarts;
  const found = sectionsFor(query);
  const count = found.length === 1 ? "1 section" : `${found.length || "No"} sections`;
  addElement("p", count, results).setAttribute("role", "status");
  const list = addElement("ol", "", results);
  for (const entry of found.slice(0, limit)) {
    const item = addElement("li", "", list);
    const title = entry.page === entry.heading ? entry.page : `${entry.page} › ${entry.heading}`;
    addElement("a", title, item).setAttribute("href", new URL(entry.address, siteRoot).href);
    showExcerpt(entry, query, addElement("p", "", item));
  }
  if (found.length <= limit) return;
  const more = addElement("button", `Show ${found.length - limit} more`, results);
  more.onclick = () => showResults(typed, Infinity, results);
}

/** The index is large, so it is loaded at the first search. @type {Promise<unknown> | undefined} */
let indexLoad;

/** @param {HTMLInputElement} field @param {number} limit @param {Element} place  the results follow it */
function attachSearch(field, limit, place) {
  const results = Object.assign(document.createElement("div"), {className: "search-results"});
  place.after(results);
  const search = async () => {
    const src = new URL("_static/search_index.js", siteRoot).href;
    indexLoad ??= new Promise(onload => Object.assign(addElement("script", "", document.head), {onload, src}));
    await indexLoad;
    showResults(field.value, limit, results);
    results.closest(".wy-side-scroll")?.scrollTo(0, 0);
  };
  field.type = "search";
  field.placeholder = "Search the course";
  field.autocomplete = "off";
  field.addEventListener("input", search);
  if (field.value !== "") search();
}

const menuField = /** @type {HTMLInputElement} */ (document.querySelector("#rtd-search-form [name=q]"));
attachSearch(menuField, 8, /** @type {Element} */ (document.querySelector(".wy-side-nav-search")));

const pageField = document.querySelector("#search-page input");
if (pageField instanceof HTMLInputElement) {
  pageField.value = new URLSearchParams(location.search).get("q") ?? "";
  attachSearch(pageField, 40, pageField);
  // Going back from a result then returns to this query.
  pageField.oninput = () => history.replaceState(null, "", "?q=" + encodeURIComponent(pageField.value));
}
