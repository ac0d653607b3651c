const assert = require('node:assert/strict');
const path = require('node:path');
const {test} = require('node:test');
const {Editor} = require('./editor');

const file = path.join(__dirname, 'programs/program.cu');
const launch = (mode, more) => ({files: [file], args: [mode], ...more});

test('every kind of variable has its value', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch('variables'), ['out[t] = side + total', 'threadIdx.x == 2 && threadIdx.y == 1']);
  await editor.shows({
    t: '10', side: '110', total: '60', history: '{1, 2, 10}', marked: '{x = 10, y = 1.5, low = 5, high = -2}',
    colour: 'green', both: '21', product: '6', above: '23', origin: '{x = 3, y = 1.5}', 'scale * 2': '0.5',
    'square[1][2]': '5', 'dynamic[63]': '-63', 'dynamic[64]': '<out of bounds>', launches: '7', weights: '{0.5, 2}',
    blockDim: '{x = 8, y = 8, z = 1}', '*(out + 1)': '1',
  });
  assert.deepEqual(Object.values(await editor.scope('Shared')).map((it) => `${it.type} ${it.name}`),
                   ['int[] dynamic', 'float[4][8] square']);
  await editor.go('evaluate', {expression: 'thread 41', context: 'repl'});
  editor.isAt('out[t] = side + total');
  await editor.shows({t: '41', threadIdx: '{x = 1, y = 5, z = 0}'});
  await assert.rejects(editor.evaluateRequest({expression: 'thread 64', context: 'repl'}), /threads 0 to 63/);

  await editor.breakAt();
  const exited = editor.waitForEvent('exited');
  assert.equal(await editor.go('continue'), null);
  assert.equal((await exited).body.exitCode, 5);
  assert.match(editor.printed, /done with variables/);
});

test('a variable is right in a branch that follows another assignment in the text', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch('variables'), ['// odd', 't == 3']);
  await editor.shows({side: '3'});
  assert.match(await editor.value('lanes(t)'), /^\{0 \(inactive\), 1, 2 \(inactive\), 3/);
  await assert.rejects(editor.value('total'), /no variable `total`/);
});

test('a loop on one line stops in each round, and so does a line that only jumps', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch('variables'), ['total += i * t', 't == 2 && i == 3'], ['break;', 't == 2']);
  await editor.shows({total: '6'});
  await editor.goTo('continue', 'break;');
  await editor.shows({i: '2'});
  assert.equal(await editor.go('continue'), null);
});

test('inlined, recursive and member functions are on the call stack', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch('variables'), ['const int both', 't == 4'], ['if (k <= 1)', 'k == 1 && threadIdx.y == 0'],
                     ['int sum() const', 'x == 4']);
  await editor.goTo('stepIn', 'const int doubled');
  assert.deepEqual(editor.frames.map((it) => it.name), ['twice', 'variables']);
  await editor.goTo('next', 'return doubled');
  await editor.shows({number: '4', doubled: '8'});
  await editor.goTo('next', 'const int product');
  assert.equal((await editor.goTo('next', 'if (k <= 1)')).reason, 'breakpoint');
  assert.deepEqual(await Promise.all([0, 1, 2].map((frame) => editor.value('k', frame))), ['1', '2', '3']);
  await editor.goTo('continue', 'int sum() const');
  await editor.shows({high: '-2', 'this->y': '1.5'});
});

test('breakpoints move to code, or say why they cannot stop', async (t) => {
  const editor = new Editor(t, file);
  await editor.initializeRequest();
  assert.equal((await editor.breakAt('weights[cell'))[0].reason, 'pending');
  const changed = editor.waitForEvent('breakpoint');
  await editor.launchRequest(launch('variables'));
  assert.equal((await changed).body.breakpoint.verified, true);
  const [signature, host, assignment] =
      await editor.breakAt('void overrun', 'cudaMalloc', ['// odd', 't = 3'], ['dynamic[t] = -t', 'tt == 3']);
  assert.deepEqual([signature.verified, signature.line], [true, editor.lineOf('const unsigned index')]);
  assert.deepEqual([host.verified, assignment.verified], [false, false]);
  assert.match(host.message, /no device code/);
  assert.match(assignment.message, /write `==`/);
  await editor.goTo('configurationDone', 'dynamic[t] = -t');
  assert.match(editor.printed, /In the condition `tt == 3`: there is no variable `tt`/);
});

test('it stops at each finding, in the thread that is at fault, in both directions', async (t) => {
  const editor = new Editor(t, file);
  assert.match((await editor.begin(launch('faults'))).text, /^race: race on shared `cell/);
  assert.match(editor.printed, /No barrier separates the two/);
  assert.match((await editor.goTo('continue', 'cudaMemset')).text, /^out_of_bounds/);
  assert.match((await editor.goTo('continue', 'weights[cell')).text, /^uninitialized/);
  await editor.shows({'threadIdx.x': '37', 'cell[threadIdx.x]': '<never written>'});
  assert.match((await editor.goTo('continue', 'out[index] = 3')).text, /^out_of_bounds/);
  await editor.shows({index: '64'});
  await editor.goTo('reverseContinue', 'weights[cell');
  await editor.setExceptionBreakpointsRequest({filters: []});
  assert.equal(await editor.go('continue'), null);
});

test('a step past the last line goes to the next launch, and back', async (t) => {
  const editor = new Editor(t, file);
  await editor.launch(launch('faults', {stopOnEntry: true}));
  await editor.setExceptionBreakpointsRequest({filters: []});
  assert.equal((await editor.goTo('configurationDone', '  cell[threadIdx.x] = 1')).reason, 'entry');
  await editor.goTo('next', 'cell[63 - threadIdx.x]');
  await editor.go('next');
  assert.equal((await editor.goTo('next', 'threadIdx.x != 37')).description, 'thread 0 of block 0, launch 2 of 3');
  assert.equal((await editor.go('stepBack')).description, 'thread 0 of block 0, launch 1 of 3');
});

test('a run that does not fit is recorded again for the blocks that are wanted', async (t) => {
  const editor = new Editor(t, file);
  const condition = '(blockIdx.x == 2 || blockIdx.x == 190) && threadIdx.x == 33';
  const stops = [await editor.begin(launch('many', {recordingMiB: 1}), ['out[blockIdx.x == 150', condition])];
  for (const command of [...Array(4).fill('continue'), ...Array(4).fill('reverseContinue')]) {
    stops.push(await editor.go(command));
    if (stops.at(-1).reason === 'breakpoint') await editor.shows({'sum - round': `${190 * 33}`});
  }
  const forward = ['thread 33 of block 2, launch 1 of 2', 'thread 33 of block 190, launch 1 of 2',
                   'thread 33 of block 2, launch 2 of 2', 'race', 'thread 33 of block 190, launch 2 of 2'];
  assert.deepEqual(stops.map((stop) => stop.text?.split(':')[0] ?? stop.description),
                   [...forward, ...forward.slice(0, -1).reverse()]);
  assert.match(editor.printed, /Recording from block 190 of launch 1/);
  assert.equal((await editor.go('evaluate', {expression: 'block 120', context: 'repl'})).description,
               'thread 33 of block 120, launch 1 of 2');
});

test('an endless loop can be stepped through from its start, and ends in a finding', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch('endless', {stepLimit: 100000, recordingMiB: 1}), ['out[threadIdx.x] = i', 'i == 8']);
  assert.match(editor.printed, /only its start is recorded/);
  assert.match((await editor.go('continue')).text, /^hang/);
  assert.equal(editor.frames[0].name, 'endless');
  assert.match(editor.printed, /raise `stepLimit`/);
  assert.equal(await editor.go('continue'), null);
});

test('the adapter ends when the editor goes away during a recording', async (t) => {
  const editor = new Editor(t, file);
  editor.launch(launch('endless', {stepLimit: 0}));
  while (!editor.printed.includes('Recording')) await editor.waitForEvent('output');
  editor.adapter.stdout.destroy();
  assert.equal(await editor.exit, 0);
});
