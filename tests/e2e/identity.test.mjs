// Each sample goes to the function, thread and process that it was taken in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';

import { loadInDevTools } from './lib/devtools.mjs';
import {
  assertAtLeast,
  assertEnough,
  assertMeasured,
  describeEachNode,
  functionRow,
  lineOf,
  measure,
  record,
  shared,
  stacksThrough,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();
const program = workload('family.js');

function namesIn(json) {
  const names = new Set(json.functions.map((row) => row.name));
  return ['inMain', 'inWorker', 'inChild'].filter((name) => names.has(name));
}

describeEachNode('functions, threads and processes', (node) => {
  const recording = shared(() => record([node.path, ...node.visibleInlining, program]));
  const pids = () => JSON.parse(recording().output.stdout);

  measure('gives two methods with one name two rows', { skip }, () => {
    const rows = recording().json.functions.filter(
      (row) => row.name === 'area' && row.url === program,
    );
    rows.sort((a, b) => b.total - a.total);

    assert.deepEqual(
      rows.map((row) => row.line),
      [lineOf(program, 'of a circle'), lineOf(program, 'of a square')],
    );
    assertMeasured(rows[0].total > 1.5 * rows[1].total, JSON.stringify(rows));
  });

  measure('gives one function one row, wherever it runs', { skip }, () => {
    const { json } = recording();
    const callers = ['inMain', 'inWorker', 'inChild'].map((name) => functionRow(json, name));

    for (const row of callers) assertEnough(row.total, 50, row.name);
    assertAtLeast(functionRow(json, 'spin').total, 0.6, sum(callers, 'total'), 'spin');
  });

  it('tells an anonymous function by its position', { skip }, () => {
    const line = lineOf(program, 'has no name');
    const rows = recording().json.functions.filter(
      (row) => row.url === program && row.line === line,
    );

    assert.deepEqual(
      rows.map((row) => row.name),
      ['(anonymous)'],
    );
  });

  it('counts a sample once in the total of a recursive function', { skip }, () => {
    const stacks = stacksThrough(recording().folded(), 'recurse');

    assert.ok(
      stacks.some(
        ({ frames }) => frames.filter((frame) => frame.startsWith('recurse ')).length === 21,
      ),
    );
    assert.equal(functionRow(recording().json, 'recurse').total, sum(stacks, 'count'));
  });

  it('keeps a child process apart', { skip }, () => {
    const { parent, child } = pids();
    const ofChild = recording().jsonWith('--pid', String(child));

    assert.deepEqual(namesIn(recording().jsonWith('--pid', String(parent))), [
      'inMain',
      'inWorker',
    ]);
    assert.deepEqual(namesIn(ofChild), ['inChild']);
    assert.equal(
      ofChild.samples,
      recording()
        .perfSamples()
        .filter(({ pid }) => pid === child).length,
    );
  });

  it('keeps a worker apart', { skip }, () => {
    const { parent } = pids();
    const worker = recording().json.threads.find(
      ({ pid, tid }) => pid === parent && tid !== parent,
    );

    assert.deepEqual(namesIn(recording().jsonWith('--tid', String(parent))), ['inMain']);
    assert.deepEqual(namesIn(recording().jsonWith('--tid', String(worker.tid))), ['inWorker']);
  });

  it(
    'writes the busiest thread to a .cpuprofile, and says what it left out',
    { skip },
    async () => {
      const { stderr } = recording().report('-o', 'app.cpuprofile');
      const { panel } = await loadInDevTools(recording().scratch.file('app.cpuprofile'));

      assert.deepEqual(
        ['inMain', 'inWorker', 'inChild'].map((name) => panel.has(name)),
        [true, false, false],
      );
      assert.match(stderr, /thread/);
    },
  );

  it('writes a .cpuprofile for each JavaScript thread to a folder', { skip }, async () => {
    const { scratch } = recording();
    recording().report('--format', 'cpuprofile', '-o', 'profiles/');

    const found = [];
    for (const file of fs.readdirSync(scratch.file('profiles'))) {
      const { panel } = await loadInDevTools(scratch.file(`profiles/${file}`));
      found.push(['inMain', 'inWorker', 'inChild'].filter((name) => panel.has(name)).join());
    }
    assert.deepEqual(found.sort(), ['inChild', 'inMain', 'inWorker']);
  });
});
