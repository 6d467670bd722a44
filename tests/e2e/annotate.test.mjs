// perf-js annotate: its listing against --print-bytecode, its lines against the program's text.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  Scratch,
  assertAtLeast,
  describeEachNode,
  functionRow,
  lineOf,
  measure,
  nodes,
  shared,
  sum,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';
import { printedBytecodes } from './lib/v8-oracles.mjs';

const ESCAPE = '\u001b';
const program = workload('hot-bytecode.js');

const run = ({ scratch }, ...args) => scratch.run([scratch.command, 'annotate', ...args]);
const annotate = ({ scratch }, ...args) =>
  scratch.check([scratch.command, 'annotate', ...args]).stdout;

/** The lines of a section, from its column headings on. */
function section(text, title) {
  const found = text.split('\n\n').find((part) => part.startsWith(title));

  assert.ok(found, `no ${title} in:\n${text}`);
  return found.trimEnd().split('\n').slice(1);
}

/** A section's rows: the `self` samples, and the cell under `key` with the `text` after it. */
function rowsOf(text, title, key) {
  const [heading, ...lines] = section(text, title);
  const endOf = (column) => heading.indexOf(column) + column.length;

  return lines.map((line) => ({
    self: Number(line.slice(0, endOf('self'))),
    key: line.padEnd(endOf(key)).slice(0, endOf(key)).split(' ').at(-1),
    text: line.slice(endOf(key) + 2),
  }));
}

const hottest = (rows) => rows.reduce((best, row) => (row.self > best.self ? row : best));

describeEachNode('annotate', (node) => {
  const printed = shared(() => printedBytecodes(node, [program, 'float', '1'], 'sumInLoop'));

  for (const tier of ['Ignition', 'TurboFan']) {
    const recording = shared(() =>
      ownRecord([node.path, ...node.tierFlags[tier], program, 'float', '600']),
    );
    const text = shared(() => annotate(recording(), '--all', 'sumInLoop'));

    it(`lists the bytecode as V8 prints it, in ${tier}`, () => {
      const listed = rowsOf(text(), 'Bytecode', 'offset')
        .filter((row) => /^\d+$/.test(row.key))
        .map((row) => ({ offset: Number(row.key), opcode: row.text.match(/[A-Z]\w*/)[0] }));

      assert.deepEqual(listed, printed());
    });

    measure(`counts each sample once, on the hot line and bytecode, in ${tier}`, () => {
      const { self } = functionRow(recording().json, 'sumInLoop');
      const lines = rowsOf(text(), 'Source', 'line');
      const bytecodes = rowsOf(text(), 'Bytecode', 'offset');
      const [first, last = first] = hottest(bytecodes).key.split('..').map(Number);
      const mod = printed().find(({ opcode }) => opcode === 'Mod').offset;

      assert.deepEqual([sum(lines, 'self'), sum(bytecodes, 'self')], [self, self]);
      assert.equal(Number(hottest(lines).key), lineOf(program, 'hot in sumInLoop'), text());
      assertAtLeast(hottest(lines).self, 0.5, self, 'the hot line');
      assert.ok(first <= mod && mod <= last, text());
    });

    it(`shows the function's own lines, its caller and its history, in ${tier}`, () => {
      const source = fs.readFileSync(program, 'utf8').split('\n');
      const start = lineOf(program, 'function sumInLoop') - 1;
      const lines = rowsOf(text(), 'Source', 'line').filter((row) => row.key);

      assert.deepEqual(
        lines.map((row) => row.text),
        source.slice(start, start + lines.length),
      );
      assert.match(lines.at(-1).text, /return sum|^}/);
      assert.match(section(text(), 'Callers')[1], /drive .*hot-bytecode\.js:\d+/);
      assert.match(section(text(), 'History').join('\n'), new RegExp(`${tier} +compiled`));
    });
  }
});

describe('annotate, on awkward programs', () => {
  const [node] = nodes;
  const loop = 'let s = 0; for (let i = 1; i < 2e3; i++) s += (1e300 * i) % 3.3e-300;';
  const source = [
    `const first = { twin() { ${loop} return s; } };`,
    `const second = { twin() { ${loop} return s; } }; // ${ESCAPE}[2J\u0007`,
    'function lengthy() {',
    ...Array(40).fill('  // cold'),
    `  ${loop}`,
    '  return s;',
    '}',
    `/* ${'😀'.repeat(5000)} */ function minified() { ${loop} return s; } /* ${'x'.repeat(5000)} */`,
    'function recursive(n) { return n ? recursive(n - 1) + 1 : lengthy(); }',
    `require(${JSON.stringify(workload('cpu-time.js'))}).repeatFor(600, () => {`,
    '  first.twin(); second.twin(); minified(); recursive(5); lengthy();',
    '});',
  ].join('\r\n');

  const recording = shared(() => {
    const scratch = new Scratch();
    const argv = [node.path, ...node.tierFlags.Ignition, scratch.write('café app.js', source)];

    return ownRecord(argv, { scratch });
  });

  it('takes the hottest function by default, and folds its cold lines', () => {
    assert.match(annotate(recording()), /^Function +lengthy [^]*\d+ lines without samples/);
    assert.equal(annotate(recording(), '--all').match(/\/\/ cold/g).length, 40);
  });

  it('lists the candidates for an ambiguous name, in words that choose them', () => {
    const { status, stdout, stderr } = run(recording(), 'twin');
    const candidates = stderr.match(/twin@.*/g);

    assert.deepEqual([status, stdout, candidates.length], [1, '', 2]);
    for (const words of candidates)
      assert.ok(annotate(recording(), words).startsWith(`Function  ${words.replace('@', ' at ')}`));
    assert.match(annotate(recording(), 'café app.js:20'), /^Function +lengthy /);
  });

  it('suggests near names', () => {
    const { status, stderr } = run(recording(), 'Lenghty');

    assert.equal(status, 1);
    assert.match(stderr, /no sampled function matches[^]*lengthy@/);
  });

  it('shows windows of a huge line, counting columns in UTF-16', () => {
    const rows = rowsOf(annotate(recording(), 'minified'), 'Source', 'line');

    assert.match(hottest(rows).text, /\(1e300 \* i\) ▸% 3\.3e-300/);
    assert.ok(rows.every((row) => row.text.length < 200));
  });

  it('counts a recursive call once', () => {
    const { total } = functionRow(recording().json, 'recursive');
    const text = annotate(recording(), 'recursive');

    assert.match(text, new RegExp(`Total +${total} samples`));
    for (const line of section(text, 'Callers').slice(1)) assert.ok(parseInt(line, 10) <= total);
  });

  it('lets no control character of the source through', () => {
    const text = annotate(recording(), 'twin@café app.js:2');

    assert.ok(text.includes('\\u001b[2J\\u0007'), text);
    assert.doesNotMatch(text.replaceAll('\n', ''), /\p{Cc}/u);
  });

  it('uses colour on a terminal, unless NO_COLOR is set', () => {
    const { scratch } = recording();
    const onTerminal = (NO_COLOR) =>
      scratch.check(['script', '-qec', '"$TOOL" annotate', '/dev/null'], {
        env: { TOOL: scratch.command, TERM: 'xterm', NO_COLOR },
      }).stdout;

    assert.ok(onTerminal(undefined).includes(`${ESCAPE}[1;31m`));
    assert.ok(!onTerminal('1').includes(ESCAPE));
  });
});
