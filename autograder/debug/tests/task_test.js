const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const {test} = require('node:test');
const {Editor} = require('./editor');

const from = path.join(__dirname, 'programs');
const file = path.join(from, 'scan/reduce_then_scan.cuh');
const launch = {task: 'scan/reduce_then_scan', from, case: 'interval/n=12'};

test("the client's own sequence hits a breakpoint", async (t) => {
  const editor = new Editor(t, file);
  await editor.hitBreakpoint(launch, {path: file, line: editor.lineOf('tile[t] = sum')});
  await editor.disconnectRequest();
  assert.equal(await editor.exit, 0);
});

test('a condition picks the thread, whose variables have names, types and readable values', async (t) => {
  const editor = new Editor(t, file);
  const stop = await editor.begin(launch, ['tile[t] = sum', 'threadIdx.x == 5 && d == 2']);
  assert.equal(stop.description, 'thread 5 of block 0, launch 1 of 1');
  const described = (variables) => Object.values(variables).map((it) => `${it.type} ${it.name} = ${it.value}`);
  assert.deepEqual(described(await editor.scope('Locals')),
                   ['const int t = 5', 'int d = 2', 'const uint64_t sum = elements 2..5']);
  const parameters = await editor.scope('Parameters');
  assert.deepEqual(Object.keys(parameters), ['in', 'out', 'n', 'op', 'identity']);
  assert.deepEqual([parameters.n.value, parameters.identity.value, parameters.in.indexedVariables], ['12', 'identity', 12]);

  const {tile} = await editor.scope('Shared');
  assert.deepEqual([tile.type, tile.indexedVariables], ['uint64_t[64]', 64]);
  const page = await editor.partsOf(tile, {filter: 'indexed', start: 11, count: 2});
  assert.deepEqual(page.map((it) => [it.evaluateName, it.value]), [['tile[11]', 'elements 10..11'], ['tile[12]', 'element 11']]);
  assert.deepEqual(await editor.partsOf(tile, {filter: 'named'}), []);

  const lanes = await editor.partsOf((await editor.scope('Lanes')).sum);
  assert.equal(lanes.length, 32);
  assert.deepEqual([0, 7, 20].map((lane) => lanes[lane].value), ['element 0', 'elements 4..7', 'identity']);
  await editor.shows({
    'tile[t - d]': 'elements 2..3', 'in[3]': 'element 3', 'out[0]': '<never written>', 'tile[64]': '<out of bounds>',
    'sum,x': '0x300000007', 'sum == identity': 'false',
  });
  assert.match(await editor.value('in + 2'), /^&in\[2\] \{2, 3, 4/);
  assert.match(await editor.value('lanes(t * 2)'), /^\{0, 2, 4, 6/);
  await assert.rejects(editor.value('tlie[0]'), /no variable `tlie` here. Did you mean `tile`/);
});

test('steps go into, out of and back over a device function, and memory goes back with them', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin(launch, ['const T sum', 'threadIdx.x == 5']);
  await editor.shows({d: '1', sum: '<not set yet>'});
  await editor.goTo('stepIn', 'if (i < distance)');
  assert.deepEqual(editor.frames.map((it) => [it.name, it.line]),
                   [['join_left', editor.lineOf('if (i < distance)')], ['scan_tile', editor.lineOf('const T sum')]]);
  await editor.goTo('next', 'const T left');
  await editor.goTo('stepIn', 'return op(');
  await editor.shows({left: 'element 4', 'cells[i]': 'element 5'});
  await editor.shows({t: '5'}, 1);
  await editor.goTo('stepOut', '// read');
  await editor.goTo('next', 'tile[t] = sum');
  await editor.goTo('next', '// written');
  await editor.shows({'tile[5]': 'elements 4..5'});
  await editor.goTo('stepBack', 'tile[t] = sum');
  await editor.shows({'tile[5]': 'element 5'});
  await editor.goTo('stepBack', '// read');
  await editor.goTo('stepBack', 'const T sum');

  for (const [command, d] of [['continue', '2'], ['continue', '4'], ['reverseContinue', '2'], ['reverseContinue', '1']]) {
    assert.equal((await editor.goTo(command, 'const T sum')).reason, 'breakpoint');
    await editor.shows({d, sum: '<not set yet>'});
  }
  assert.equal((await editor.goTo('reverseContinue', 'const int t')).reason, 'entry');
  await editor.goTo('stepBack', 'const int t');
});

test('with only the open file, it finds the failing case and stops at the store of the wrong element', async (t) => {
  const editor = new Editor(t, file);
  fs.symlinkSync(from, 'a link');
  editor.file = path.resolve('a link/scan/reduce_then_scan.cuh');
  const stop = await editor.begin({program: editor.file});
  assert.equal(stop.reason, 'exception');
  assert.match(stop.text, /wrong_result: out\[8\] covers 1..8/);
  assert.match((await editor.exceptionInfoRequest({threadId: 1})).body.description, /element 0 is missing/);
  editor.isAt('out[t] = tile[t]');
  await editor.shows({t: '8', 'tile[t]': 'elements 1..8'});
  await editor.breakAt(['tile[t] = sum', 't == 8']);
  await editor.goTo('reverseContinue', 'tile[t] = sum');
  await editor.shows({d: '4'});
  assert.equal((await editor.go('continue')).reason, 'exception');
  assert.equal(await editor.go('continue'), null);
});

test('an affine map is spelt out', async (t) => {
  const editor = new Editor(t, file);
  await editor.begin({...launch, case: 'affine/n=3'}, '// loaded');
  await editor.shows({identity: '1 (identity)'});
  assert.match(await editor.value('in[0]'), /^\d+ \(x -> \d+ x \+ \d+\)$/);
});

test('a launch that cannot start says why, and the session lives on', async (t) => {
  const editor = new Editor(t, file);
  await editor.initializeRequest();
  fs.mkdirSync('broken/scan', {recursive: true});
  fs.writeFileSync('broken/scan/blelloch.cuh', '\n#error no way\n');
  for (const [wrong, message] of [
    [{}, /either a `task`/],
    [{task: 'scan/bleloch'}, /Did you mean/],
    [{task: 'scan'}, /must name one task/],
    [{...launch, case: 'intervall/n=8'}, /interval/],
    [{...launch, args: ['x']}, /takes no `args`/],
    [{files: 'a.cu'}, /`files` must be a list of strings/],
    [{files: ['absent.cu']}, /there is no file absent.cu/],
    [{program: 'README.md'}, /neither a task/],
    [{...launch, cwd: 'absent'}, /there is no folder absent/],
    [{task: 'scan/blelloch', from: 'broken'}, /does not build: .*blelloch.cuh:2: .*no way/],
  ]) {
    await assert.rejects(editor.launchRequest(wrong), message);
  }
  await assert.rejects(editor.nextRequest({threadId: 1}), /not stopped/);
  await assert.rejects(editor.setVariableRequest({}), /has no `setVariable`/);
});
