// Draws an array as rows of cells, at one moment of the trace.

/**
 * What to mark beside the state of the cells. Each map is by cell. `isInQuestion` is set while a request or a race is
 * chosen, and says whether that is in this array.
 * @typedef {{classes: Map<number, string>, tags: Map<number, string>, hues: Map<number, number>,
 *            isInQuestion?: boolean}} Marks
 * @typedef {{cell: number, value: Value | undefined, classes: string}} CellState
 * @typedef {{number: number, cells: CellState[]}} Row
 */

/** A longer text is cut, and is whole in the cell's tooltip. */
const WIDEST_TEXT = 12;
/** A browser is slow to draw more cells of one array than this. The rest are folded. */
const MOST_CELLS_DRAWN = 4096;

class ArrayView {
  /**
   * @param {Trace} trace
   * @param {number} index
   * @param {(at: Cell) => void} onSelect
   */
  constructor(trace, index, onSelect) {
    this.trace = trace;
    this.index = index;
    this.array = trace.arrays[index];
    this.chosenColumns = this.array.row_cells;
    this.letters = Math.max(Math.min(this.array.widestText, WIDEST_TEXT), 3);
    /** @type {Set<number>} the first cells of the rows that the user has unfolded */
    this.unfolded = new Set();
    this.redraw = () => {};
    this.summary = make('span.faint');
    this.box = make('div.cells');
    this.box.addEventListener('click', ({ target }) => {
      const cell = target instanceof Element ? target.closest('.cell') : null;
      if (cell instanceof HTMLElement) onSelect({ array: index, cell: Number(cell.dataset.cell) });
    });
    this.box.addEventListener('mouseover', ({ target }) => {
      if (target instanceof HTMLElement && target.dataset.cell)
        target.title = this.describe(Number(target.dataset.cell));
    });
    /** @type {(cell: number) => Value | undefined} */
    this.valueOf = () => undefined;
    this.columnsField = document.createElement('input');
    Object.assign(this.columnsField, { type: 'number', min: '1' });
    this.columnsField.addEventListener('change', () => {
      this.chosenColumns = Math.max(0, Math.floor(Number(this.columnsField.value)));
      this.redraw();
    });
    const isShared = this.array.block >= 0;
    this.element = make(
      'section.array',
      make(
        'h3',
        make('code', this.array.name),
        make(`span.badge.${isShared ? 'shared' : ''}`, isShared ? 'shared' : 'global'),
        this.summary,
        this.array.length > 8 && make('label.faint', 'columns ', this.columnsField),
      ),
      this.box,
    );
    this.element.dataset.name = this.array.name;
  }

  /** @param {number} cell */
  describe(cell) {
    const value = this.valueOf(cell);
    const name = this.trace.cellName({ array: this.index, cell });
    return value ? `${name} = ${value.text}\n${whoMade(this.trace, value)}` : `${name} has not been written`;
  }

  /** Returns the largest power of two, up to a warp, of cells that fit side by side. */
  fittingColumns() {
    const cellPixels = this.letters * 6.7 + 8;
    const room = this.box.clientWidth - 64;
    return 2 ** Math.max(0, Math.min(5, Math.floor(Math.log2(room / cellPixels))));
  }

  /**
   * @param {number} stop
   * @param {number} step
   * @param {Marks} marks
   * @param {string} note
   */
  show(stop, step, marks, note) {
    this.redraw = () => this.show(stop, step, marks, note);
    this.valueOf = (cell) => this.trace.valueAt({ array: this.index, cell }, stop, step);
    const isLast = stop === this.trace.data.stops.length - 1 && step === Infinity && !this.trace.data.ends_early;
    const columns = this.chosenColumns || this.fittingColumns();
    this.columnsField.value = `${columns}`;

    /** @type {Row[]} */
    const rows = [];
    let changed = 0;
    let wrong = 0;
    for (const cell of this.array.cells) {
      const value = this.valueOf(cell);
      let classes = value ? '' : 'unwritten';
      if (value && value.stop === stop && stop > 0) {
        const isNew = value.text !== this.trace.valueAt({ array: this.index, cell }, stop - 1)?.text;
        classes = isNew ? 'changed' : 'rewritten';
        changed += isNew ? 1 : 0;
      }
      if (isLast && this.array.expected.has(cell) && this.array.expected.get(cell) !== value?.text) {
        classes += ' wrong';
        ++wrong;
      }
      const number = Math.floor(cell / columns);
      if (rows[rows.length - 1]?.number !== number) rows.push({ number, cells: [] });
      rows[rows.length - 1].cells.push({ cell, value, classes: `${classes} ${marks.classes.get(cell) ?? ''}` });
    }

    const { length, cells, element_cells: parts, cell_bytes: bytes } = this.array;
    this.summary.textContent = [
      `${counted(length / parts, 'element')} of ${counted(bytes * parts, 'byte')}`,
      cells.length < length && `${(cells.length / parts).toLocaleString('en')} shown`,
      note,
      changed > 0 && `${counted(changed, 'cell')} changed`,
      wrong > 0 && `${wrong.toLocaleString('en')} wrong`,
    ]
      .filter(Boolean)
      .join(' · ');

    // An array in which nothing happens leaves its room to the others.
    this.box.classList.toggle('quiet', !(marks.isInQuestion ?? (changed + wrong > 0 || stop === 0)));
    const { scrollTop, scrollLeft } = this.box;
    const hadFocus = this.box.contains(document.activeElement);
    this.box.replaceChildren(this.grid(rows, columns, marks));
    Object.assign(this.box, { scrollTop, scrollLeft });
    const order = ['.racing', '.lane', '.peeked', '.selected', '.source', '.wrong', '.changed', '.start', '.cell'];
    const foremost = order.map((it) => this.box.querySelector(it)).find(Boolean);
    if (!(foremost instanceof HTMLElement)) return;
    foremost.tabIndex = 0;
    if (hadFocus) foremost.focus({ preventScroll: true });
    if (foremost.className.trim() !== 'cell') reveal(this.box, foremost);
  }

  /**
   * @param {Row[]} rows
   * @param {number} columns
   * @param {Marks} marks
   */
  grid(rows, columns, marks) {
    // Of a wide matrix, only the columns with a shown cell are drawn.
    const used = [...new Set(this.array.cells.map((cell) => cell % columns))].sort((a, b) => a - b);
    const drawn = this.chosenColumns ? used : [...Array(used[used.length - 1] + 1).keys()];
    const places = new Map(drawn.map((column, i) => [column, i]));
    const grid = make(
      `div.grid.${this.chosenColumns ? 'matrix' : ''}.${this.chosenColumns && drawn.length > 16 ? 'dense' : ''}`,
    );
    grid.style.setProperty('--columns', `${drawn.length}`);
    grid.style.setProperty('--letters', `${this.letters}`);
    const lastLabel = rows[rows.length - 1].number * (this.chosenColumns ? 1 : columns);
    grid.style.setProperty('--label', `${Math.max(`${lastLabel}`.length, 4)}`);
    const parts = this.array.element_cells;
    const offsetName = (/** @type {number} */ column) => (column % parts ? '' : `+${column / parts}`);
    const headings = drawn.map((column) => make('i', this.chosenColumns ? `${column}` : offsetName(column)));
    if (this.array.length > 1) grid.append(make('div.row.headings', make('i'), ...headings));

    const isInQuestion = (/** @type {Row} */ row) =>
      row.cells.some((it) => /selected|peeked|racing|lane|source|start/.test(it.classes));
    const reach = Math.max(1, MOST_CELLS_DRAWN / drawn.length / 2);
    const middle = Math.max(rows.findIndex(isInQuestion), reach);
    const looks = rows.map((row) => [...new Set(row.cells.map((it) => `${it.value?.text}${it.classes}`))]);
    const isAlike = (/** @type {number} */ i) => i > 0 && looks[i].length === 1 && `${looks[i]}` === `${looks[i - 1]}`;
    const isFolded = (/** @type {number} */ i) =>
      i < rows.length &&
      !this.unfolded.has(rows[i].cells[0].cell) &&
      !isInQuestion(rows[i]) &&
      (isAlike(i) || Math.abs(i - middle) > reach);
    for (let i = 0; i < rows.length; ++i) {
      if (rows[i].number > (i > 0 ? rows[i - 1].number + 1 : 0)) grid.append(make('div.gap', '⋯'));
      let end = i;
      while (isFolded(end)) ++end;
      if (end - i < 2) {
        grid.append(this.row(rows[i], columns, places, marks));
        continue;
      }
      grid.append(
        this.fold(
          rows.slice(i, end),
          [...Array(end - i).keys()].every((n) => isAlike(i + n)),
        ),
      );
      i = end - 1;
    }
    if ((rows[rows.length - 1].number + 1) * columns < this.array.length) grid.append(make('div.gap', '⋯'));
    return grid;
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} areAlike
   */
  fold(rows, areAlike) {
    const cells = rows.flatMap((row) => row.cells);
    const unfold = () => {
      for (const row of rows.slice(0, 64)) this.unfolded.add(row.cells[0].cell);
      this.redraw();
    };
    const indices = [cells[0], cells[cells.length - 1]].map(({ cell }) => Math.floor(cell / this.array.element_cells));
    const what = areAlike ? `: ${cells[0].value ? `all ${cells[0].value.text}` : 'not written'}` : '';
    const state = areAlike && /changed/.test(cells[0].classes) ? 'changed' : '';
    return labelled(button(`fold.${state}`, unfold, `⋯ ${indices[0]} to ${indices[1]}${what}`), 'Show these cells');
  }

  /**
   * @param {Row} row
   * @param {number} columns
   * @param {Map<number, number>} places by column
   * @param {Marks} marks
   */
  row({ number, cells }, columns, places, marks) {
    const label = this.chosenColumns ? number : Math.floor((number * columns) / this.array.element_cells);
    const element = make('div.row', make('i', `${label}`));
    for (const { cell, value, classes } of cells) {
      const box = make('button', value ? Trace.shortText(value.text) : '·');
      box.className = `cell ${classes}${value?.text === 'identity' ? ' idle' : ''}${value?.text === 'bad join' ? ' bad' : ''}`;
      box.tabIndex = -1;
      box.dataset.cell = `${cell}`;
      box.style.gridColumn = `${(places.get(cell % columns) ?? 0) + 2}`;
      if (marks.tags.has(cell)) box.dataset.tag = marks.tags.get(cell);
      if (marks.hues.has(cell)) box.style.setProperty('--hue', `${marks.hues.get(cell)}`);
      if (value) this.addRangeBar(box, value.text);
      element.append(box);
    }
    return element;
  }

  /**
   * Draws which part of the input a range covers.
   * @param {HTMLElement} box
   * @param {string} text
   */
  addRangeBar(box, text) {
    const length = this.trace.data.range_length;
    const range = length > 0 && this.array.cell_bytes === 8 ? /^(\d+)(?:\.\.(\d+))?$/.exec(text) : null;
    if (!range) return;
    const [first, last] = [Number(range[1]), Number(range[2] ?? range[1])];
    box.classList.add('range');
    box.style.setProperty('--from', `${(100 * first) / length}%`);
    box.style.setProperty('--width', `${(100 * (last + 1 - first)) / length}%`);
  }
}
