// Reads a trace's JSON, and says what each cell held at any moment. docs/formats.md describes the JSON.

/**
 * @typedef {{array: number, cell: number}} Cell
 * @typedef {{stop: number, step: number, block: number, thread: number, value: number, cell: Cell | null}} Moment
 * @typedef {{line: string, role: string, moment: Moment | null}} Place
 * @typedef {{kind: string, severity: string, message: string, advice: string, places: Place[], stop: number,
 *            cell: Cell | null, racers: (Moment | null)[]}} Finding
 * @typedef {{number: number, kernel: string, grid: number[], block: number[], line: string,
 *            pointers: {name: string, array: number, cell: number}[]}} Launch
 * @typedef {{launch: number, number: number, is_shown: boolean, matters: boolean}} Block
 * @typedef {{kind: string, launch: number, line: string}} Stop
 * @typedef {{name: string, block: number, is_input: boolean, cell_bytes: number, element_cells: number, length: number,
 *            row_cells: number, cells: number[], expected: number[]}} ArrayData
 * @typedef {Record<string, number[] | undefined>} Table
 * @typedef {{format: number, title: string, files: Record<string, string>, output: string, range_length: number,
 *            is_debug_build: boolean, ends_early: boolean, launches: Launch[], blocks: Block[], stops: Stop[],
 *            arrays: ArrayData[], values: Table, requests: Table, findings: Finding[], texts: string[]}} TraceData
 *
 * A value is in a cell, or is a result of op, whose `array` is -1.
 * @typedef {{kind: string, text: string, array: number, cell: number, step: number, stop: number, line: string,
 *            block: number, thread: number, left: string, right: string, sources: number[]}} Value
 * One warp's load, store or atomic.
 * @typedef {{kind: string, array: number, bytes: number, step: number, stop: number, line: string, block: number,
 *            warp: number, lanes: {lane: number, offset: number}[]}} WarpRequest
 */

const WARP_SIZE = 32;

/**
 * A column holds pairs of a difference and how often it repeats.
 * @param {number[]} pairs
 */
function unpack(pairs = []) {
  const numbers = [];
  for (let i = 0, number = 0; i < pairs.length; i += 2) {
    for (let left = pairs[i + 1]; left > 0; --left) numbers.push((number += pairs[i]));
  }
  return numbers;
}

/**
 * @param {Table} table
 * @returns {Record<string, number[]>}
 */
function unpackTable(table) {
  return Object.fromEntries(Object.entries(table).map(([name, pairs]) => [name, unpack(pairs)]));
}

/**
 * @param {TraceData} data
 * @returns {Value[]}
 */
function readValues({ values, texts }) {
  const it = unpackTable(values);
  let first = 0;
  let other = 0;
  return (it.kind ?? []).map((kind, i) => ({
    kind: texts[kind],
    text: texts[it.text[i]],
    array: it.array[i],
    cell: it.cell[i],
    step: it.step[i],
    stop: it.stop[i],
    line: texts[it.line[i]],
    block: it.block[i],
    thread: it.thread[i],
    left: texts[it.left[i]],
    right: texts[it.right[i]],
    sources: Array.from({ length: it.source_count[i] }, (_, n) =>
      n === 0 ? it.first_sources[first++] : it.other_sources[other++],
    ),
  }));
}

/**
 * @param {TraceData} data
 * @returns {WarpRequest[]}
 */
function readRequests({ requests, texts }) {
  const it = unpackTable(requests);
  const allLanes = [...Array(WARP_SIZE).keys()];
  let next = 0;
  return (it.kind ?? []).map((kind, i) => ({
    kind: texts[kind],
    array: it.array[i],
    bytes: it.bytes[i],
    step: it.step[i],
    stop: it.stop[i],
    line: texts[it.line[i]],
    block: it.block[i],
    warp: it.warp[i],
    lanes: allLanes.filter((lane) => (it.lanes[i] >>> lane) & 1).map((lane) => ({ lane, offset: it.offsets[next++] })),
  }));
}

/**
 * "7", or "(7, 1)" where the extent has more dimensions.
 * @param {number} number
 * @param {number[]} extent
 */
function position(number, [x, y, z]) {
  const parts = [number % x, Math.floor(number / x) % y, Math.floor(number / x / y)];
  return y * z === 1 ? `${number}` : `(${parts.slice(0, z > 1 ? 3 : 2).join(', ')})`;
}

/** @param {number[]} extent */
const volume = ([x, y, z]) => x * y * z;

/**
 * "1 block" or "1,024 blocks".
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

class Trace {
  /** @param {TraceData} data */
  constructor(data) {
    this.data = data;
    this.values = readValues(data);
    this.requests = readRequests(data);
    this.arrays = data.arrays.map((array) => {
      const cells = unpack(array.cells);
      return {
        ...array,
        cells,
        expected: new Map(unpack(array.expected).map((text, i) => [cells[i], data.texts[text]])),
        /** @type {Map<number, Value[]>} */
        writes: new Map(),
        widestText: 1,
      };
    });
    const inCells = this.values.filter((value) => value.array >= 0 && value.kind !== 'unwritten');
    for (const value of inCells.sort((a, b) => a.step - b.step)) {
      const array = this.arrays[value.array];
      if (!array.writes.has(value.cell)) array.writes.set(value.cell, []);
      array.writes.get(value.cell)?.push(value);
      array.widestText = Math.max(array.widestText, Trace.shortText(value.text).length);
    }
    // Arrays of one type get cells of one width, so that their elements stand under each other.
    const lists = this.arrays.filter((array) => array.row_cells === 0);
    for (const array of lists) {
      array.widestText = Math.max(...lists.map((it) => (it.cell_bytes === array.cell_bytes ? it.widestText : 0)));
    }
    /** @type {WarpRequest[][]} */
    this.requestsByStop = data.stops.map(() => []);
    for (const request of this.requests) this.requestsByStop[request.stop].push(request);
  }

  /**
   * The words for the range operator are too long for a cell.
   * @param {string} text
   */
  static shortText(text) {
    return text === 'identity' ? 'id' : text === 'bad join' ? 'bad' : text;
  }

  /**
   * Returns what a cell holds at a stop. Within that stop, only writes up to `step` count.
   * @param {Cell} at
   * @param {number} stop
   */
  valueAt({ array, cell }, stop, step = Infinity) {
    const writes = this.arrays[array].writes.get(cell) ?? [];
    for (let i = writes.length - 1; i >= 0; --i) {
      if (writes[i].stop < stop || (writes[i].stop === stop && writes[i].step <= step)) return writes[i];
    }
    return undefined;
  }

  /**
   * "tile[3]", or "tile[2][1]" in a matrix.
   * @param {Cell} at
   */
  cellName({ array, cell }) {
    const { name, length, block, element_cells: parts, row_cells: row } = this.arrays[array];
    const element = Math.floor(cell / parts);
    const field = parts > 1 ? ` + ${counted((cell % parts) * this.arrays[array].cell_bytes, 'byte')}` : '';
    if (block >= 0 && length === parts) return name + field;
    const inMatrix = row > 0 ? ` (row ${Math.floor(cell / row)}, column ${cell % row})` : '';
    return `${name}[${element}]${field}${inMatrix}`;
  }

  /** @param {number} block */
  blockName(block) {
    const { launch, number } = this.data.blocks[block];
    return `block ${launch < 0 ? number : position(number, this.data.launches[launch].grid)}`;
  }

  /**
   * "launch 2, block 0, thread 8"
   * @param {{block: number, thread: number}} who
   */
  threadName({ block, thread }) {
    const launch = this.data.launches[this.data.blocks[block].launch];
    if (!launch) return `${this.blockName(block)}, thread ${thread}`;
    return `launch ${launch.number}, ${this.blockName(block)}, thread ${position(thread, launch.block)}`;
  }

  /**
   * Returns the numbers of a launch's shown blocks, in the order of the grid.
   * @param {number} launch
   */
  shownBlocks(launch) {
    const blocks = this.data.blocks;
    const shown = [...blocks.keys()].filter((i) => launch >= 0 && blocks[i].launch === launch && blocks[i].is_shown);
    return shown.sort((a, b) => blocks[a].number - blocks[b].number);
  }

  /**
   * Returns the cells that one lane of a request uses.
   * @param {WarpRequest} request
   * @param {number} offset
   */
  cellsAt(request, offset) {
    const width = this.arrays[request.array].cell_bytes;
    const first = Math.floor(offset / width);
    return Array.from({ length: Math.floor((offset + request.bytes - 1) / width) - first + 1 }, (_, i) => first + i);
  }
}
