// What a person does in an editor, on top of the protocol's own client.
const assert = require('node:assert/strict');
const {spawn} = require('node:child_process');
const {readFileSync} = require('node:fs');
const {DebugClient} = require('@vscode/debugadapter-testsupport');

class Editor extends DebugClient {
  // Lines are named by a piece of their text in `file`. The adapter ends with the test.
  constructor(test, file) {
    super('', '', 'spanlab');
    this.defaultTimeout = 600000;
    this.file = file;
    this.printed = '';
    this.on('output', (event) => (this.printed += event.body.output));
    const adapter = spawn(process.env.SPANLAB, ['debug', '--dap'], {stdio: ['pipe', 'pipe', 'inherit']});
    this.adapter = adapter;
    this.connect(adapter.stdout, adapter.stdin);
    this.exit = new Promise((resolve) => adapter.on('exit', resolve));
    test.after(() => adapter.kill());
  }

  lineOf(text) {
    const lines = readFileSync(this.file, 'utf8').split('\n');
    assert.equal(lines.filter((line) => line.includes(text)).length, 1, `one line must have ${text}`);
    return lines.findIndex((line) => line.includes(text)) + 1;
  }

  // Each breakpoint is a line's text, or that and a condition.
  async breakAt(...wanted) {
    const breakpoints = wanted.map((each) => [each].flat()).map(([text, condition]) => ({line: this.lineOf(text), condition}));
    return (await this.setBreakpointsRequest({source: {path: this.file}, breakpoints})).body.breakpoints;
  }

  async begin(launch, ...breakpoints) {
    await this.launch(launch);
    await this.breakAt(...breakpoints);
    return this.go('configurationDone');
  }

  // Sends a request, and returns the stop that follows, or null if the program ends.
  async go(command, args = {threadId: 1}) {
    let listener;
    const event = new Promise((resolve) => (listener = resolve));
    this.on('stopped', listener).on('terminated', listener);
    const [{body, event: name}] = await Promise.race([
      Promise.all([event, this.send(command, args)]),
      this.exit.then((status) => assert.fail(`the adapter ended with ${status}`)),
    ]);
    this.off('stopped', listener).off('terminated', listener);
    if (name === 'terminated') return null;
    this.frames = (await this.stackTraceRequest({threadId: body.threadId})).body.stackFrames;
    return body;
  }

  async goTo(command, text) {
    const stop = await this.go(command);
    this.isAt(text);
    return stop;
  }

  isAt(text) {
    assert.deepEqual([this.frames[0].source.path, this.frames[0].line], [this.file, this.lineOf(text)]);
  }

  async value(expression, frame = 0) {
    return (await this.evaluateRequest({expression, frameId: this.frames[frame].id, context: 'watch'})).body.result;
  }

  async shows(expected, frame = 0) {
    const actual = {};
    for (const expression in expected) actual[expression] = await this.value(expression, frame);
    assert.deepEqual(actual, expected);
  }

  async partsOf({variablesReference}, page = {}) {
    return (await this.variablesRequest({variablesReference, ...page})).body.variables;
  }

  // Returns the variables under a heading, by name.
  async scope(name, frame = 0) {
    const {scopes} = (await this.scopesRequest({frameId: this.frames[frame].id})).body;
    const variables = await this.partsOf(scopes.find((scope) => scope.name === name));
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }
}

module.exports = {Editor};
