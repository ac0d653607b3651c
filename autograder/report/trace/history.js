// Shows where a value came from, as a tree, and all that was ever written to its cell.

/**
 * @param {Trace} trace
 * @param {Value} value
 */
function whoMade(trace, value) {
  const line = value.line ? `, ${lineName(trace, value.line)}` : '';
  if (value.block >= 0) return `${trace.threadName(value)}${line}${value.kind === 'atomic' ? ', atomically' : ''}`;
  if (value.kind === 'unwritten') return 'nothing had written it';
  if (value.kind === 'initial') return 'its first value';
  if (value.kind === 'host') return trace.arrays[value.array].is_input ? 'the input' : 'the host wrote it';
  return `a ${value.kind}${line}`;
}

/**
 * A join that is stored at once is shown as a part of the store.
 * @param {Trace} trace
 * @param {Value} value
 */
function joinOf(trace, value) {
  if (value.kind === 'join') return value;
  const source = value.sources.length === 1 ? trace.values[value.sources[0]] : undefined;
  const isSame = source?.kind === 'join' && source.thread === value.thread && source.line === value.line;
  return isSame ? source : undefined;
}

/**
 * @param {Trace} trace
 * @param {Value} value
 */
const sourcesOf = (trace, value) => (joinOf(trace, value) ?? value).sources.map((source) => trace.values[source]);

/**
 * Returns the nearest values in memory that a value was made from.
 * @param {Trace} trace
 * @param {Value} value
 */
function cellsBehind(trace, value) {
  const met = new Set([value]);
  for (const each of met) {
    if (each === value || each.kind === 'join') for (const source of each.sources) met.add(trace.values[source]);
  }
  return [...met].filter((each) => each !== value && each.kind !== 'join');
}

class HistoryTree {
  /**
   * @param {Trace} trace
   * @param {Value} root
   * @param {(value: Value) => void} onVisit
   */
  constructor(trace, root, onVisit) {
    this.trace = trace;
    this.root = root;
    this.onVisit = onVisit;
    /** So many more items may open by themselves. A chain of atomics can be thousands long. */
    this.room = 40;
    this.element = make('ul.tree', this.item(root, 2));
  }

  /**
   * @param {Value} value
   * @param {number} levels how many to open below it. The way to the first bad join is always open
   * @returns {HTMLElement}
   */
  item(value, levels) {
    const { trace } = this;
    const join = joinOf(trace, value);
    const sources = sourcesOf(trace, value);
    const isBad = value.text === 'bad join';
    const isFirstBad = isBad && join !== undefined && join.left !== value.text && join.right !== value.text;
    const isIdle = value.text === 'identity';
    const formula = [
      value.kind !== 'join' && trace.cellName(value).replace(/ \(.*/, ''),
      join && `op(${join.left}, ${join.right})`,
    ]
      .filter(Boolean)
      .join(' = ');
    const visit = button(
      `visit.${isIdle ? 'idle' : ''}`,
      () => {
        this.element.querySelector('.current')?.classList.remove('current');
        visit.classList.add('current');
        this.onVisit(value);
      },
      make('code', formula, value.kind !== 'unwritten' && ' = ', value.kind !== 'unwritten' && make('b', value.text)),
      isFirstBad && make('span.badge.bad', 'the first bad join'),
      make('span.small.faint', whoMade(trace, value)),
    );

    const children = make('ul');
    const toggle = button('toggle', () => {
      this.room = 8;
      setOpen(children.childElementCount === 0, 1);
    });
    /**
     * @param {boolean} isOpen
     * @param {number} depth
     */
    const setOpen = (isOpen, depth) => {
      const firstBad = sources.find((source) => isBad && source.text === value.text);
      // A value with one source was only moved, so that level is not counted.
      const below = (/** @type {Value} */ source) => (source === firstBad || sources.length === 1 ? depth : depth - 1);
      children.replaceChildren(...(isOpen ? sources.map((source) => this.item(source, below(source))) : []));
      toggle.textContent = isOpen ? '−' : '+';
      toggle.setAttribute('aria-expanded', `${isOpen}`);
    };
    labelled(toggle, 'What it was made from');
    setOpen(this.room-- > 0 && levels > 0 && (value === this.root || (!isIdle && sources.length <= 8)), levels);

    const block = trace.data.blocks[value.block];
    const hint =
      block &&
      !block.is_shown &&
      make('p.small.faint', `This block is not shown. Trace again with --block ${block.number}.`);
    return make('li', make('div', sources.length > 0 ? toggle : make('span.toggle'), visit), hint, children);
  }
}

/**
 * Lists the writes to a cell over the whole run, around the one that it holds now.
 * @param {Trace} trace
 * @param {Cell} at
 * @param {Value | undefined} held
 * @param {(value: Value) => void} onSelect
 */
function writeList(trace, at, held, onSelect) {
  const reach = 12;
  const writes = trace.arrays[at.array].writes.get(at.cell) ?? [];
  if (writes.length === 0 || (writes.length === 1 && held)) return [];
  const first = Math.max(0, (held ? writes.indexOf(held) : 0) - reach);
  const rows = writes
    .slice(first, first + 2 * reach)
    .map((value) =>
      button(
        `write.${value === held ? 'current' : ''}`,
        () => onSelect(value),
        make('code', value.text),
        make('span.small.faint', whoMade(trace, value)),
      ),
    );
  const part = rows.length < writes.length ? ` (${first + 1} to ${first + rows.length} are listed)` : '';
  return [make('h4', `The cell is written ${counted(writes.length, 'time')}${part}`), ...rows];
}
