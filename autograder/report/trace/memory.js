// Chooses the arrays to show at a stop, and what to mark in them.

class MemoryView {
  /**
   * @param {Trace} trace
   * @param {(at: Cell) => void} onSelect
   */
  constructor(trace, onSelect) {
    this.trace = trace;
    this.onSelect = onSelect;
    this.element = make('div.arrays');
    /** @type {Map<number, ArrayView>} */
    this.views = new Map();
    /** @type {Choice} */
    this.choice = {};
    this.block = -1;
  }

  /** Scrolls the page to the cell that is most in question. */
  scrollToChoice() {
    const marked = ['.racing', '.lane', '.peeked', '.selected'].map((it) => this.element.querySelector(it));
    marked.find(Boolean)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /** Returns the step up to which the writes of this stop are shown. */
  lastStep() {
    const { request, visited } = this.choice;
    return visited && visited.kind !== 'join' ? visited.step : (request?.step ?? Infinity);
  }

  /**
   * @param {number} array
   * @param {WarpRequest[]} requests
   * @param {Value[]} sources
   * @returns {Marks}
   */
  marksOn(array, requests, sources) {
    const { trace } = this;
    const { cell, request, finding, visited } = this.choice;
    /** @type {Marks} */
    const marks = { classes: new Map(), tags: new Map(), hues: new Map() };
    const racing = finding?.racers.find((racer) => racer?.cell)?.cell;
    if (request ?? racing) marks.isInQuestion = (request ?? racing)?.array === array;
    const mark = (/** @type {Cell | null | undefined} */ at, /** @type {string} */ name) => {
      if (at?.array === array) marks.classes.set(at.cell, `${marks.classes.get(at.cell) ?? ''} ${name}`);
    };
    for (const load of request ? [] : requests.filter((it) => it.array === array && it.kind === 'load')) {
      for (const { offset } of load.lanes)
        for (const each of trace.cellsAt(load, offset)) marks.classes.set(each, 'read');
    }
    request?.lanes.forEach(({ lane, offset }) => {
      if (request.array !== array) return;
      const cells = trace.cellsAt(request, offset);
      marks.tags.set(cells[0], marks.tags.has(cells[0]) ? '∗' : `${lane}`);
      for (const each of cells) {
        mark({ array, cell: each }, 'lane');
        marks.hues.set(each, hueAt(trace, request, offset));
      }
    });
    // Of a large array, the part that this block uses is scrolled into view.
    const isPartial = trace.arrays[array].cells.length < trace.arrays[array].length;
    const first = isPartial && trace.requests.find((it) => it.array === array && it.block === this.block);
    if (first) mark({ array, cell: trace.cellsAt(first, first.lanes[0].offset)[0] }, 'start');
    for (const source of sources) mark(source, 'source');
    mark(racing, 'racing');
    mark(visited, 'peeked');
    mark(cell, 'selected');
    return marks;
  }

  /**
   * @param {{stop: number, block: number, choice: Choice}} state
   * @param {WarpRequest[]} requests those of the block since the last stop
   * @param {Value | undefined} value the one whose history is shown
   */
  show({ stop, block, choice }, requests, value) {
    this.choice = choice;
    this.block = block;
    const { arrays, data } = this.trace;
    const pointers = data.launches[data.stops[stop].launch]?.pointers ?? [];
    const isUsed = (/** @type {number} */ i) => pointers.some((it) => it.array === i) || arrays[i].expected.size > 0;
    const hasValues = (/** @type {number} */ i) =>
      [...arrays[i].writes.values()].some((writes) => writes[0].stop <= stop);
    // An input comes first and an output last, as the data flows.
    const isInput = (/** @type {number} */ i) =>
      arrays[i].is_input || (i === pointers[0]?.array && arrays[i].expected.size === 0);
    const rankOf = (/** @type {number} */ i) => (arrays[i].block >= 0 ? 1 : isInput(i) ? 0 : 2);
    const shown = [...arrays.keys()]
      .filter((i) => (arrays[i].block < 0 ? isUsed(i) || hasValues(i) : arrays[i].block === block))
      .sort((a, b) => rankOf(a) - rankOf(b));
    const views = shown.map((i) => {
      const view = this.views.get(i) ?? new ArrayView(this.trace, i, this.onSelect);
      this.views.set(i, view);
      return view;
    });
    const isDrawn =
      views.length === this.element.children.length && views.every((it, i) => it.element === this.element.children[i]);
    if (!isDrawn) this.element.replaceChildren(...views.map((view) => view.element));
    const sources = value ? cellsBehind(this.trace, value) : [];
    for (const view of views) {
      const aliases = pointers.filter((it) => it.array === view.index && (it.name !== view.array.name || it.cell > 0));
      const note = aliases.map((it) => `here ${it.name}${it.cell > 0 ? ` starts at ${it.cell}` : ''}`).join(', ');
      view.show(stop, this.lastStep(), this.marksOn(view.index, requests, sources), note);
    }
  }
}
