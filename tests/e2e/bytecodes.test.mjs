// The hottest bytecode in each tier is the one that is known to be hot, as --print-bytecode lists it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe } from 'node:test';

import {
  assertAtLeast,
  assertEnough,
  assertMeasured,
  describeEachNode,
  functionRow,
  isFunction,
  lineOf,
  measure,
  record,
  shared,
  stacksThrough,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { printedBytecodes } from './lib/v8-oracles.mjs';

const skip = whyNoPerf();
const program = workload('hot-bytecode.js');
const source = fs.readFileSync(program, 'utf8').split('\n');

const SCENARIOS = [
  { tier: 'Ignition', exact: true },
  // With floats the work is in a frameless builtin, whose caller perf does not record.
  { tier: 'Sparkplug', exact: true, numbers: 'bigint' },
  { tier: 'Maglev', flags: ['--no-maglev-loop-peeling'] },
  { tier: 'Maglev', flags: ['--maglev-loop-peeling'], peeled: true },
  { tier: 'TurboFan' },
];

/** Early releases of Node 24 give Maglev code no position table. */
function mayLackPositions(node, tier) {
  return tier === 'Maglev' && node.major === 24 && Number(node.version.split('.')[1]) < 24;
}

function rowsOf(json, name, tier) {
  const rows = json.bytecodes.filter((row) => row.function === name && row.tier === tier);
  assertMeasured(
    rows.length > 0,
    `no ${tier} row for ${name}: ${JSON.stringify(json.bytecodes.slice(0, 5))}`,
  );
  return rows;
}

function opcodesIn(listing, { offset, endOffset }) {
  return listing
    .filter((code) => code.offset >= offset && code.offset <= endOffset)
    .map((code) => code.opcode);
}

/** Checks the top row of a function against its listing. */
function assertHotRow(rows, listing, { exact, peeled }) {
  const [row] = rows;
  const context = JSON.stringify(rows.slice(0, 3));
  const line = lineOf(program, `hot in ${row.function}`);
  const covered = opcodesIn(listing, row);

  assertEnough(row.samples, 50, context);
  assertAtLeast(row.samples, 0.6, sum(rows, 'samples'), 'the hot row');
  assert.equal(row.url, program);
  assert.ok(row.offset !== null && covered.includes('Mod'), context);
  assert.ok(row.opcode.split(' ').includes('Mod'), context);

  if (exact) assert.deepEqual([covered, row.opcode, row.endOffset], [['Mod'], 'Mod', row.offset]);

  if (peeled && row.function === 'sumInLoop' && row.opcode !== 'Mod') {
    assert.ok(!covered.includes('Return'), context);
    assert.ok(row.line >= lineOf(program, 'start of the loop'), context);
    assert.ok(row.line <= lineOf(program, 'end of the loop'), context);
  } else {
    assert.equal(row.opcode, 'Mod', context);
    assert.deepEqual([row.line, row.column], [line, source[line - 1].indexOf('%') + 1]);
  }
}

describeEachNode('the hottest bytecode', (node) => {
  const listings = Object.fromEntries(
    ['remainder', 'sumInLoop'].map((name) => [
      name,
      shared(() => printedBytecodes(node, [program, 'float', '1'], name)),
    ]),
  );

  for (const scenario of SCENARIOS.filter(({ tier }) => node.tierFlags[tier])) {
    const { tier, exact, flags = [], numbers = 'float' } = scenario;

    describe(['in', tier, ...flags].join(' '), () => {
      const recording = shared(() =>
        record([node.path, ...node.tierFlags[tier], ...flags, program, numbers]),
      );

      const lacksPositions = () =>
        mayLackPositions(node, tier) &&
        rowsOf(recording().json, 'sumInLoop', tier)[0].offset === null;

      measure('is found in a loop', { skip }, () => {
        const rows = rowsOf(recording().json, 'sumInLoop', tier);

        if (lacksPositions()) {
          assert.deepEqual(
            rows.map((row) => [row.offset, row.endOffset]),
            [[null, null]],
          );
          assert.match(recording().report().stdout, /no position/i);
        } else {
          assertHotRow(rows, listings.sumInLoop(), scenario);
          assert.equal(rows[0].inlinedInto, null);
        }
      });

      measure(
        exact ? 'is found in a called function' : 'is found in an inlined function',
        { skip },
        (t) => {
          if (lacksPositions()) return t.skip('this build has no position tables for Maglev');

          const rows = rowsOf(recording().json, 'remainder', tier);
          assertHotRow(rows, listings.remainder(), scenario);
          assert.equal(rows[0].inlinedInto, exact ? null : 'sumByCalls');

          const stacks = stacksThrough(recording().folded(), 'remainder');
          const whole = stacks.filter(({ frames }) => {
            const index = frames.findIndex((frame) => isFunction(frame, 'remainder'));
            return frames.slice(0, index).some((frame) => isFunction(frame, 'sumByCalls'));
          });
          assertAtLeast(
            sum(whole, 'count'),
            0.95,
            sum(stacks, 'count'),
            'remainder under sumByCalls',
          );
        },
      );

      measure('is charged to that tier of its function', { skip }, () => {
        const { json } = recording();
        const row = functionRow(json, 'sumInLoop');

        assert.equal(row.line, lineOf(program, 'function sumInLoop'));
        assertAtLeast(row.tiers[tier], 0.7, row.self, tier);
        assertAtLeast(row.self, 0.25, json.samples, 'sumInLoop');
        if (numbers === 'float')
          assertAtLeast(json.tiers[tier], 0.5, json.samples, `the tier ${tier}`);
      });

      if (!exact) return;

      measure('has no row that disagrees with the listing', { skip }, () => {
        for (const [name, listing] of Object.entries(listings)) {
          for (const row of rowsOf(recording().json, name, tier)) {
            if (row.offset === null || row.offset < 0 || row.offset !== row.endOffset) continue;
            assert.deepEqual([row.opcode], opcodesIn(listing(), row), JSON.stringify(row));
          }
        }
      });
    });
  }
});
