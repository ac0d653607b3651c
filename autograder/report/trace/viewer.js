// Holds where the user is in a trace, and redraws the page when that changes.

/**
 * What the user has chosen. `visited` is a value in the history of `cell`, which then stays as it is.
 * @typedef {{cell?: Cell, request?: WarpRequest, finding?: Finding, visited?: Value, line?: string}} Choice
 */

class Viewer {
  /**
   * @param {HTMLElement} root
   * @param {Trace} trace
   */
  constructor(root, trace) {
    const { findings, stops, output, ends_early: endsEarly } = trace.data;
    this.trace = trace;
    this.stop = 0;
    this.block = -1;
    /** Until then, the page neither scrolls nor covers its arrays. */
    this.hasOpened = false;
    /** @type {Choice} */
    this.choice = {};
    this.title = make('div.title');
    this.title.setAttribute('aria-live', 'polite');
    this.timeline = timeline(trace, (stop) => this.stepTo(stop));
    this.note = make('div.launch.small');
    this.memory = new MemoryView(trace, (cell) => this.go(this.stop, { cell }));
    this.inspector = make('section.inspector');
    this.requests = make('section.requests');
    this.listing = new Listing(trace);

    /** @type {[string, string, () => void][]} */
    const moves = [
      ['«', 'Previous launch (Shift and left arrow)', () => this.stepByLaunch(-1)],
      ['‹', 'Previous barrier (left arrow)', () => this.stepTo(this.stop - 1)],
      ['›', 'Next barrier (right arrow)', () => this.stepTo(this.stop + 1)],
      ['»', 'Next launch (Shift and right arrow)', () => this.stepByLaunch(1)],
    ];
    root.tabIndex = 0;
    root.append(
      make('div.findings', ...findings.map((it) => findingCard(trace, it, (place) => this.goToFinding(it, place)))),
      make(
        'div.toolbar',
        make('div.moves', ...moves.map(([sign, label, move]) => labelled(button('move', move, sign), label))),
        this.title,
        this.timeline,
      ),
      make(
        'div.panes',
        make(
          'div',
          this.note,
          this.memory.element,
          legend(),
          endsEarly &&
            make('p.partial.small', 'The run is too long for one page, so the trace ends early. Try a smaller size.'),
          output && make('details', make('summary', 'What the program printed'), make('pre', output)),
        ),
        make('aside', this.inspector, this.requests, this.listing.element),
      ),
    );
    // A page that is only a trace takes the keys wherever the focus is.
    (root.closest('.trace-page') ? document.body : root).addEventListener('keydown', (event) => this.onKey(event));
    let width = root.clientWidth;
    new ResizeObserver(() => width !== (width = root.clientWidth) && this.draw()).observe(root);

    const error = findings.find((finding) => finding.severity === 'error');
    if (error) this.goToFinding(error);
    else
      this.stepTo(
        Math.max(
          0,
          stops.findIndex((stop) => stop.launch >= 0),
        ),
      );
    this.hasOpened = true;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (
      event.target instanceof HTMLInputElement ||
      event.ctrlKey ||
      event.metaKey ||
      (event.altKey && event.key.length > 1)
    )
      return;
    const { findings, stops } = this.trace.data;
    const { cell, finding } = this.choice;
    const along = (/** @type {number} */ by) => (event.shiftKey ? this.stepByLaunch(by) : this.stepTo(this.stop + by));
    /** @type {Record<string, (() => void) | undefined | false>} */
    const actions = {
      ArrowLeft: () => along(-1),
      ArrowRight: () => along(1),
      ArrowUp: cell && (() => this.stepByCell(cell, -1)),
      ArrowDown: cell && (() => this.stepByCell(cell, 1)),
      Home: () => this.stepTo(0),
      End: () => this.stepTo(stops.length - 1),
      ',': () => this.stepByRequest(-1),
      '.': () => this.stepByRequest(1),
      '[': () => this.stepByBlock(-1),
      ']': () => this.stepByBlock(1),
      f:
        findings.length > 0 &&
        (() => this.goToFinding(findings[(finding ? findings.indexOf(finding) + 1 : 0) % findings.length])),
      Escape: () => this.go(this.stop, {}),
    };
    const action = actions[event.key === 'F' ? 'f' : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /**
   * @param {number} stop
   * @param {Choice} choice
   */
  go(stop, choice, block = this.block) {
    const { stops, blocks } = this.trace.data;
    this.stop = Math.max(0, Math.min(stops.length - 1, stop));
    const shown = this.trace.shownBlocks(stops[this.stop].launch);
    this.block = shown.includes(block) ? block : (shown.find((it) => blocks[it].matters) ?? shown[0] ?? -1);
    const owner = choice.cell ? this.trace.arrays[choice.cell.array].block : -1;
    this.choice = owner < 0 || owner === this.block || choice.visited ? choice : { ...choice, cell: undefined };
    const root = this.title.closest('.trace');
    const hadFocus = root?.contains(document.activeElement);
    this.draw();
    if (this.hasOpened) this.memory.scrollToChoice();
    // The button that had the focus may have been drawn anew.
    if (hadFocus && root instanceof HTMLElement && !root.contains(document.activeElement))
      root.focus({ preventScroll: true });
  }

  /** @param {number} stop */
  stepTo(stop) {
    this.go(stop, { cell: this.choice.cell });
  }

  /** @param {number} by */
  stepByLaunch(by) {
    let stop = this.stop + by;
    while (this.trace.data.stops[stop]?.kind === 'barrier') stop += by;
    this.stepTo(stop);
  }

  /** @param {number} by */
  stepByBlock(by) {
    const shown = this.trace.shownBlocks(this.trace.data.stops[this.stop].launch);
    this.go(this.stop, { cell: this.choice.cell }, shown[shown.indexOf(this.block) + by] ?? this.block);
  }

  /**
   * @param {Cell} from
   * @param {number} by
   */
  stepByCell({ array, cell }, by) {
    const { cells } = this.trace.arrays[array];
    this.go(this.stop, { cell: { array, cell: cells[cells.indexOf(cell) + by] ?? cell } });
  }

  /** @param {number} by */
  stepByRequest(by) {
    const own = this.trace.requests.filter((request) => request.block === this.block);
    const here = own.filter((request) => request.stop === this.stop);
    const request = this.choice.request
      ? own[own.indexOf(this.choice.request) + by]
      : here[by > 0 ? 0 : here.length - 1];
    if (request) this.go(request.stop, { request });
  }

  /**
   * @param {Finding} finding
   * @param {Place} [place]
   */
  goToFinding(finding, place) {
    const racers = finding.racers.flatMap((racer) => racer ?? []);
    const moment = place?.moment ?? racers[racers.length - 1];
    const cell = place?.moment ? place.moment.cell : (moment?.cell ?? finding.cell);
    const value = place?.moment ? this.trace.values[place.moment.value] : undefined;
    const choice = {
      finding,
      line: place?.line,
      cell: cell ?? undefined,
      visited: value?.kind === 'join' ? value : undefined,
    };
    if (choice.visited) this.showHistory(choice.visited);
    this.go(moment?.stop ?? finding.stop, choice, moment?.block);
  }

  /** @param {Child[]} children */
  inspect(...children) {
    const close = labelled(
      button('close', () => this.go(this.stop, {}), '×'),
      'Close (Escape)',
    );
    this.inspector.replaceChildren(make('div', close, ...children));
    this.inspector.classList.toggle('open', this.hasOpened);
  }

  /**
   * @param {Value | undefined} value
   * @param {Cell} [cell]
   */
  showHistory(value, cell) {
    const { trace } = this;
    const expected = cell && trace.arrays[cell.array].expected.get(cell.cell);
    const visit = (/** @type {Value} */ it) =>
      this.go(it.stop, { cell, visited: it }, it.array >= 0 && it.block < 0 ? this.block : it.block);
    this.inspect(
      make('h3', 'The history of ', cell ? make('code', trace.cellName(cell)) : 'a join'),
      expected !== undefined && make('p', 'In the end it must hold ', make('code', expected), '.'),
      value ? new HistoryTree(trace, value, visit).element : make('p', 'Nothing has written it so far.'),
      ...(cell ? writeList(trace, cell, value, (it) => this.go(it.stop, { cell }, it.block)) : []),
    );
  }

  /**
   * @param {Finding} race
   * @param {Cell} cell
   */
  showRace(race, cell) {
    const sides = race.racers
      .flatMap((racer) => racer ?? [])
      .map((racer) => {
        const request = this.trace.requests.find((it) => it.step === racer.step && it.array === cell.array);
        const deed = { load: 'reads it', store: 'writes it', atomic: 'updates it' }[request?.kind ?? 'store'];
        const who = racer.block < 0 ? 'a copy or a fill' : this.trace.threadName(racer);
        const { file, number } = fileAndNumber(request?.line ?? '');
        return button(
          'side',
          () => this.go(racer.stop, { finding: race, request, cell }, racer.block),
          make('span', make('b', `${who} ${deed}`), request && `, ${lineName(this.trace, request.line)}`),
          make('code', this.listing.files.get(file)?.split('\n')[number - 1]?.trim()),
        );
      });
    this.inspect(
      make('h3', 'A race on ', make('code', this.trace.cellName(cell))),
      ...sides,
      make('p.small', ...prose(race.advice)),
    );
  }

  draw() {
    const { trace } = this;
    const { cell, request, finding, visited, line } = this.choice;
    const stop = trace.data.stops[this.stop];
    this.title.replaceChildren(
      make('b', ...stopTitle(trace, this.stop)),
      make('span.faint', ` step ${this.stop} of ${trace.data.stops.length - 1}`),
    );
    this.timeline.querySelectorAll('.tick').forEach((tick, i) => tick.classList.toggle('current', i === this.stop));
    reveal(this.timeline, this.timeline.querySelector('.current'));
    this.note.replaceChildren(
      ...launchNote(trace, stop.launch, this.block, (block) => this.go(this.stop, { cell }, block)),
    );

    const requests = trace.requestsByStop[this.stop].filter((it) => it.block === this.block);
    const isRace = cell !== undefined && finding !== undefined && finding.racers.length > 0;
    const value = visited ?? (cell && !request && !isRace ? trace.valueAt(cell, this.stop) : undefined);
    this.memory.show(this, requests, value);
    this.requests.replaceChildren(
      ...(requests.length === 0
        ? []
        : [
            make('h3', `Requests of ${trace.blockName(this.block)} in this step`),
            ...requestList(trace, requests, request, (it) => this.go(this.stop, { request: it })),
          ]),
    );
    if (request) this.inspect(...requestPanel(trace, request));
    else if (isRace) this.showRace(finding, cell);
    else if (cell && !visited) this.showHistory(value, cell);
    else if (!visited) {
      this.inspector.replaceChildren(
        make('p.faint', 'Choose a cell to see where its value came from, or a request to see what it costs.'),
      );
      this.inspector.classList.remove('open');
    }

    const found = finding?.places.map((place) => place.line) ?? [];
    const chosen = line ?? request?.line ?? (finding ? undefined : value?.line);
    const lit = isRace ? [chosen ?? '', ...found] : chosen ? [chosen] : found;
    this.listing.show(lit.filter(Boolean), [
      ...requests.map((it) => it.line),
      stop.line,
      trace.data.launches[stop.launch]?.line ?? '',
    ]);
  }
}

/** @param {HTMLElement} root */
function openViewer(root) {
  /** @type {TraceData} */
  const data = JSON.parse(root.querySelector('script')?.textContent ?? '');
  if (data.format === 1) new Viewer(root, new Trace(data));
  else root.append(make('p', 'This trace was written by a newer spanlab.'));
}

for (const root of document.querySelectorAll('.trace')) {
  if (!(root instanceof HTMLElement)) continue;
  // In a report, a trace is folded away until the reader wants it.
  const fold = root.closest('details');
  fold?.addEventListener(
    'toggle',
    () => {
      openViewer(root);
      root.focus({ preventScroll: true });
    },
    { once: true },
  );
  if (!fold) openViewer(root);
}
