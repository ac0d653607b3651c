// Shows what one request of a warp costs: its sectors of global memory, or its banks of shared memory.

const SECTOR_BYTES = 32;
const BANK_BYTES = 4;
const BANKS = 32;

/**
 * Neighbouring numbers get hues that are far apart.
 * @param {number} number
 */
const hueOf = (number) => Math.round(number * 137.5 + 205) % 360;

/**
 * Returns the bytes that a request uses, by sector. An allocation starts at a multiple of 256 bytes.
 * @param {WarpRequest} request
 */
function sectorsOf({ lanes, bytes }) {
  /** @type {Map<number, Set<number>>} */
  const sectors = new Map();
  for (const { offset } of lanes) {
    const sector = Math.floor(offset / SECTOR_BYTES);
    const used = sectors.get(sector) ?? new Set();
    for (let byte = 0; byte < bytes; ++byte) used.add((offset + byte) % SECTOR_BYTES);
    sectors.set(sector, used);
  }
  return sectors;
}

/**
 * One pass serves 128 bytes, so wide accesses go half or a quarter of a warp at a time. For each such group of lanes,
 * returns the different words that it wants from each bank, as the lanes that want them.
 * @param {WarpRequest} request
 */
function bankGroupsOf({ lanes, bytes }) {
  const width = Math.max(bytes, BANK_BYTES);
  const size = (BANKS * BANK_BYTES) / width;
  const groups = [];
  for (let first = 0; first < WARP_SIZE; first += size) {
    /** @type {Map<number, number[]>[]} */
    const banks = Array.from({ length: size }, () => new Map());
    for (const { lane, offset } of lanes.filter((it) => it.lane >= first && it.lane < first + size)) {
      const word = Math.floor(offset / width);
      banks[word % size].set(word, [...(banks[word % size].get(word) ?? []), lane]);
    }
    const passes = Math.max(...banks.map((words) => words.size));
    if (passes > 0) groups.push({ first, size, banks, passes });
  }
  return groups;
}

/**
 * Returns the passes or sectors that a request takes, and the fewest that its bytes could take.
 * @param {Trace} trace
 * @param {WarpRequest} request
 */
function costOf(trace, request) {
  if (trace.arrays[request.array].block >= 0) {
    const groups = bankGroupsOf(request);
    const ways = Math.max(...groups.map((group) => group.passes));
    const count = groups.reduce((sum, group) => sum + group.passes, 0);
    return { count, least: groups.length, words: ways > 1 ? `${ways}-way bank conflict` : 'no bank conflict' };
  }
  const sectors = [...sectorsOf(request).values()];
  const least = Math.ceil(sectors.reduce((sum, used) => sum + used.size, 0) / SECTOR_BYTES);
  const waste = sectors.length > least ? `, where ${least} would do` : '';
  return { count: sectors.length, least, words: counted(sectors.length, 'sector') + waste };
}

/**
 * Returns the hue of the bank or the sector that an offset lies in.
 * @param {Trace} trace
 * @param {WarpRequest} request
 * @param {number} offset
 */
function hueAt(trace, request, offset) {
  if (trace.arrays[request.array].block < 0) return hueOf(Math.floor(offset / SECTOR_BYTES));
  const width = Math.max(request.bytes, BANK_BYTES);
  return hueOf(Math.floor(offset / width) % ((BANKS * BANK_BYTES) / width));
}

/**
 * @param {HTMLElement} element
 * @param {number} hue
 */
function tinted(element, hue) {
  element.style.setProperty('--hue', `${hue}`);
  return element;
}

/** @param {WarpRequest} request */
function bankPicture(request) {
  const groups = bankGroupsOf(request);
  return groups.flatMap(({ first, size, banks, passes }) => {
    const banksEach = BANKS / size;
    const columns = banks.map((words, i) => {
      const boxes = [...words.values()].map((lanes) =>
        labelled(make('b', lanes.length > 1 ? '∗' : `${lanes[0]}`), `lane ${lanes.join(', ')}`),
      );
      return tinted(make('div', make('i', (i * banksEach) % 4 === 0 ? `${i * banksEach}` : ''), ...boxes), hueOf(i));
    });
    const caption = `Lanes ${first} to ${first + size - 1}: ${counted(passes, 'pass', 'passes')}`;
    return [groups.length > 1 && make('p.small', caption), make('div.banks', ...columns)];
  });
}

/** @param {WarpRequest} request */
function sectorPicture(request) {
  const sectors = [...sectorsOf(request)]
    .sort(([a], [b]) => a - b)
    .map(([sector, used]) => {
      const bytes = [...Array(SECTOR_BYTES).keys()].map((byte) => make(used.has(byte) ? 'b' : 'span'));
      return tinted(make('div.sector', make('div', ...bytes), make('i', `${sector * SECTOR_BYTES}`)), hueOf(sector));
    });
  return [make('div.sectors', ...sectors)];
}

/**
 * @param {Trace} trace
 * @param {WarpRequest} request
 */
function requestVerb(trace, request) {
  return [
    { load: 'load from ', store: 'store to ' }[request.kind] ?? 'atomic on ',
    make('code', trace.arrays[request.array].name),
  ];
}

/**
 * @param {Trace} trace
 * @param {WarpRequest} request
 */
function requestPanel(trace, request) {
  const isShared = trace.arrays[request.array].block >= 0;
  const { count, least, words } = costOf(trace, request);
  const legend = isShared
    ? 'A column is a bank, counted from the start of the array. A box is a word, with the lane that wants it (∗: several). ' +
      'A bank serves one word in each pass.'
    : 'A box is a sector of 32 bytes, with its offset in the array. All of it is moved, but only the coloured part is used.';
  const build = trace.data.is_debug_build
    ? ' This is the debug build: the optimised one may merge or drop requests.'
    : '';
  return [
    make(
      'h3',
      `Warp ${request.warp}: `,
      ...requestVerb(trace, request),
      request.line && `, ${lineName(trace, request.line)}`,
    ),
    make(
      'p',
      make(`span.badge.${count > least ? 'bad' : 'good'}`, words),
      ` ${counted(request.lanes.length, 'lane')} of ${counted(request.bytes, 'byte')}`,
      isShared && `, in ${counted(count, 'pass', 'passes')}`,
    ),
    ...(isShared ? bankPicture(request) : sectorPicture(request)),
    make('p.small.faint', legend + build),
  ];
}

/**
 * Lists requests by line and array. Each row leads to its costliest.
 * @param {Trace} trace
 * @param {WarpRequest[]} requests
 * @param {WarpRequest | undefined} current
 * @param {(request: WarpRequest) => void} onSelect
 */
function requestList(trace, requests, current, onSelect) {
  const keyOf = (/** @type {WarpRequest} */ it) => `${it.line} ${it.kind} ${it.array}`;
  /** @type {Map<string, {count: number, worst: WarpRequest, waste: number}>} */
  const rows = new Map();
  for (const request of requests) {
    const { count, least } = costOf(trace, request);
    const row = rows.get(keyOf(request)) ?? { count: 0, worst: request, waste: 0 };
    if (count / least > row.waste) Object.assign(row, { worst: request, waste: count / least });
    ++row.count;
    rows.set(keyOf(request), row);
  }
  return [...rows].map(([key, { count, worst, waste }]) =>
    button(
      `request.${current && keyOf(current) === key ? 'current' : ''}`,
      () => onSelect(worst),
      make('span.faint', lineName(trace, worst.line)),
      make('span', ...requestVerb(trace, worst), make('span.faint', ` × ${count}`)),
      make(waste > 1 ? 'span.costly' : 'span.faint', costOf(trace, worst).words),
    ),
  );
}
