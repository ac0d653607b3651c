// Sets the formulas and the listings of a page of the site, or of a deck.
"use strict";

/** Bad TeX is shown in red, and stops nothing. */
const katexOptions = {throwOnError: false, strict: false};

/** @param {Element} formula  holds TeX */
function setFormula(formula) {
  katex.render(formula.textContent ?? "", formula, {...katexOptions, displayMode: formula.matches(".display")});
}

/** @param {string} text */
function isFinding(text) {
  return /\b(error|warning)\[/.test(text);
}

/**
 * Joins the lines of a finding's advice, which the kit broke for a terminal, so that they can wrap to any width. Such
 * a line is indented by two, is long, and has no columns.
 * @param {string} text
 */
function withAdviceJoined(text) {
  const isProse = (line = "") => /^ {2}\S+( \S+)*$/.test(line);
  return text.split("\n").reduce((joined, line, index, lines) => {
    const continues = isProse(line) && isProse(lines[index - 1]) && lines[index - 1].length > 90;
    return continues ? joined + line.slice(1) : joined + "\n" + line;
  });
}

/**
 * Makes each line of a listing a block that knows its indent, so that a long one can wrap below its own start.
 * @param {Element} listing  holds text, and the highlighter's spans
 */
function setListing(listing) {
  if (isFinding(listing.textContent ?? "")) listing.textContent = withAdviceJoined(listing.textContent ?? "");
  const lines = [document.createElement("span")];
  for (const part of [...listing.childNodes]) {
    const pieces = (part.textContent ?? "").split("\n");
    pieces.forEach((text, index) => {
      if (index > 0) lines.push(document.createElement("span"));
      const piece = part.cloneNode(true);
      if (pieces.length > 1) piece.textContent = text;
      lines[lines.length - 1].append(piece);
    });
  }
  if (lines[lines.length - 1].textContent === "") lines.pop();
  for (const line of lines) {
    line.className = "line";
    line.style.setProperty("--indent", `${Math.max(0, (line.textContent ?? "").search(/\S/))}ch`);
    line.append("\n"); // for whoever copies the text
  }
  listing.replaceChildren(...lines);
}

document.querySelectorAll(".math").forEach(setFormula);
document.querySelectorAll(".highlight > pre, .slide pre > code").forEach(setListing);
