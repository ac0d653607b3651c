// The parts above the arrays: the findings, the buttons, the timeline, and what the page leaves out.

/**
 * @param {Trace} trace
 * @param {number} index
 */
function stopTitle(trace, index) {
  const { stops, launches } = trace.data;
  const { kind, launch, line } = stops[index];
  const where = line ? ` (${lineName(trace, line)})` : '';
  if (kind === 'start') return ['Before the first launch'];
  if (launch < 0) return [kind === 'host' ? 'After the host wrote to memory' : `After a ${kind}${where}`];
  const barriers = stops.filter((stop) => stop.launch === launch && stop.kind === 'barrier');
  const moment =
    kind === 'end' ? 'at its end' : `at barrier ${barriers.indexOf(stops[index]) + 1} of ${barriers.length}${where}`;
  return [`Launch ${launches[launch].number}, `, make('code', launches[launch].kernel), `, ${moment}`];
}

/**
 * Returns a tick for each stop. Those of one launch stand together, over the kernel's name.
 * @param {Trace} trace
 * @param {(stop: number) => void} onSelect
 */
function timeline(trace, onSelect) {
  const { stops, launches, findings } = trace.data;
  const element = make('div.timeline');
  let ticks = make('div');
  stops.forEach(({ kind, launch, line }, i) => {
    if (i === 0 || launch < 0 || launch !== stops[i - 1].launch) {
      ticks = make('div');
      element.append(make('div.span', ticks, make('span', launch < 0 ? kind : launches[launch].kernel)));
    }
    const isFaulty = findings.some((finding) => finding.stop === i && finding.severity === 'error');
    const tick = button(`tick.${launch < 0 ? 'host' : ''}.${isFaulty ? 'faulty' : ''}`, () => onSelect(i));
    tick.tabIndex = -1;
    ticks.append(labelled(tick, `Step ${i}: ${kind} ${line}`));
  });
  return element;
}

/**
 * Says how large a launch is and which of its blocks the page has, with a button for each of those.
 * @param {Trace} trace
 * @param {number} index
 * @param {number} current
 * @param {(block: number) => void} onSelect
 */
function launchNote(trace, index, current, onSelect) {
  const launch = trace.data.launches[index];
  if (!launch) return [];
  const shape = (/** @type {number[]} */ extent, /** @type {string} */ noun) =>
    extent[0] === volume(extent)
      ? counted(extent[0], noun)
      : `${extent.slice(0, extent[2] > 1 ? 3 : 2).join(' × ')} ${noun}s`;
  const shown = trace.shownBlocks(index);
  const buttons = shown.map((block) =>
    button(`chip.${block === current ? 'current' : ''}`, () => onSelect(block), trace.blockName(block)),
  );
  const size = make(
    'p',
    `${shape(launch.grid, 'block')} of ${shape(launch.block, 'thread')}`,
    launch.line && `, launched on ${lineName(trace, launch.line)}`,
    '. ',
    ...(shown.length > 1 ? buttons : []),
  );
  if (shown.length === volume(launch.grid)) return [size];
  const names = (/** @type {number[]} */ blocks) => blocks.map((block) => trace.blockName(block)).join(', ');
  const mattering = shown.filter((block) => trace.data.blocks[block].matters);
  const why =
    mattering.length === 0
      ? ''
      : ` The ${mattering.length === 1 ? 'one that matters is' : 'ones that matter are'} ${names(mattering)}.`;
  const which =
    shown.length === 0
      ? 'shows none of its blocks.'
      : `shows ${counted(shown.length, 'block')} and the cells used there.`;
  const whichBlocks = why || (shown.length === 1 ? ` That is ${names(shown)}.` : '');
  return [
    size,
    make(
      'p.partial',
      `This launch is large, so the page ${which}${whichBlocks} Other blocks' writes appear at its end. `,
      make('code', 'spanlab trace --block B'),
      ' shows another block.',
    ),
  ];
}

/**
 * @param {Trace} trace
 * @param {Finding} finding
 * @param {(place?: Place) => void} onSelect
 */
function findingCard(trace, finding, onSelect) {
  const tone = { error: 'bad', warning: 'doubtful' }[finding.severity] ?? '';
  const places = finding.places.map((place) =>
    button(
      'place',
      () => onSelect(place),
      make('span.faint', lineName(trace, place.line)),
      make('span', ...prose(place.role)),
    ),
  );
  return make(
    `div.finding.${tone}`,
    button(
      'message',
      () => onSelect(),
      make(`span.badge.${tone}`, finding.kind.replace(/_/g, ' ')),
      ' ',
      ...prose(finding.message),
    ),
    make('div.places', ...places),
  );
}

function legend() {
  const sample = (/** @type {string} */ classes, /** @type {string} */ words) =>
    make('span', make(`span.sample.${classes}`), words);
  const key = (/** @type {string[]} */ names, /** @type {string} */ words) =>
    make('span.key', ...names.map((it) => make('kbd', it)), words);
  return make(
    'p.legend.small.faint',
    sample('changed', 'changed'),
    sample('read', 'read'),
    sample('source', 'made the chosen cell'),
    sample('wrong', 'wrong'),
    sample('unwritten', 'not written'),
    key(['←', '→'], 'barrier'),
    key(['⇧←', '⇧→'], 'launch'),
    key([',', '.'], 'request'),
    key(['[', ']'], 'block'),
    key(['↑', '↓'], 'cell'),
    key(['F'], 'finding'),
  );
}
