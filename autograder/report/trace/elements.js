// Makes the page's elements. Text is only ever added as text, so a student's text stays text.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @param {string} tag may be followed by classes: "div.row.faint"
 * @param {Child[]} children
 */
function make(tag, ...children) {
  const [name, ...classes] = tag.split('.');
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
function button(classes, action, ...children) {
  const element = make(`button.${classes}`, ...children);
  element.addEventListener('click', action);
  return element;
}

/**
 * Gives an element a tooltip, which is also its name for a screen reader.
 * @param {HTMLElement} element
 * @param {string} label
 */
function labelled(element, label) {
  element.title = label;
  element.setAttribute('aria-label', label);
  return element;
}

/**
 * Shows what stands between backticks as code.
 * @param {string} text
 */
function prose(text) {
  return text.split('`').map((part, i) => (i % 2 === 1 ? make('code', part) : part));
}

/**
 * Scrolls a box, and not the page, until an element in it can be seen.
 * @param {Element} box
 * @param {Element | null} element
 */
function reveal(box, element) {
  if (!element) return;
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  const margin = 24;
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 3;
  }
  if (inner.left < outer.left + margin || inner.right > outer.right) {
    box.scrollLeft += inner.left - outer.left - outer.width / 2;
  }
}

/**
 * Splits "scan.cuh:14".
 * @param {string} line
 */
function fileAndNumber(line) {
  const colon = line.lastIndexOf(':');
  return { file: line.slice(0, colon), number: Number(line.slice(colon + 1)) };
}

/**
 * Returns "line 14" if the trace has one file, and else "scan.cuh:14".
 * @param {Trace} trace
 * @param {string} line
 */
function lineName(trace, line) {
  const files = Object.keys(trace.data.files);
  const { file, number } = fileAndNumber(line);
  return files.length === 1 && files[0] === file ? `line ${number}` : line;
}

/** The user's source, with the lines that ran since the last stop, and those in question, marked. */
class Listing {
  /** @param {Trace} trace */
  constructor(trace) {
    this.files = new Map(Object.entries(trace.data.files));
    this.heading = make('h3');
    this.lines = make('div.listing');
    this.element = make('section', this.heading, this.lines);
    this.file = '';
  }

  /**
   * @param {string[]} inQuestion
   * @param {string[]} used
   */
  show(inQuestion, used) {
    const known = [...inQuestion, ...used].map(fileAndNumber).find(({ file }) => this.files.has(file));
    const file = known?.file ?? (this.file || [...this.files.keys()][0]);
    if (file === undefined) return;
    if (file !== this.file) {
      this.file = this.heading.textContent = file;
      const texts = (this.files.get(file) ?? '').trimEnd().split('\n');
      this.lines.replaceChildren(make('div', ...texts.map((text, i) => make('div.line', make('i', `${i + 1}`), text))));
    }
    const rows = this.lines.querySelectorAll('.line');
    rows.forEach((row, i) => {
      row.classList.toggle('lit', inQuestion.includes(`${file}:${i + 1}`));
      row.classList.toggle('used', used.includes(`${file}:${i + 1}`));
    });
    reveal(this.lines, rows[(known?.number ?? 1) - 1]?.firstElementChild ?? null);
  }
}
