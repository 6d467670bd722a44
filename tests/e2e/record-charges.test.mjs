// Time is charged to the bytecode and the line that caused it, wherever it is spent.
import assert from 'node:assert/strict';
import { describe } from 'node:test';

import {
  assertAtLeast,
  assertEnough,
  describeEachNode,
  functionRow,
  lineOf,
  measure,
  shared,
  stacksThrough,
  sum,
  workload,
} from './lib/harness.mjs';
import { WAYS, percent, recordWorkload, whyCannotRecord } from './lib/record.mjs';
import { printedBytecodes } from './lib/v8-oracles.mjs';

const MIN_SAMPLES = 30;

const HOT_OPCODES = { inPlace: 'Mod', inBuiltin: 'CallProperty1', inLibm: 'CallProperty1' };

const CAUSES = [
  { what: 'pbkdf2Sync', name: 'deriveKey', inRuntime: true },
  { what: 'gzipSync', name: 'compress', inRuntime: true },
  { what: 'JSON.parse', name: 'parse' },
  { what: 'a regular expression', name: 'match' },
  { what: 'a megamorphic load', name: 'loadSizes' },
];

const WASM_TIERS = {
  '(Liftoff code)': ['--liftoff', '--no-wasm-tier-up', '--no-wasm-dynamic-tiering'],
  '(TurboFan code)': ['--no-liftoff'],
};

/** The first rows of `bytecodes` or `runtimeCalls`, for a message. */
function outline(rows) {
  const text = (row) =>
    `${row.samples} in ${row.function}:${row.line} ${row.tier ?? ''} ` +
    (row.opcode ?? row.remark ?? row.callee);

  return rows.slice(0, 6).map(text).join(', ');
}

function describeHotBytecodes(node, way, skip, hotOffsets) {
  for (const [tier, flags] of Object.entries(node.tierFlags)) {
    const recording = shared(() =>
      recordWorkload(node, way, 'hot-operation.js', { flags, args: [`${200 * way.stretch}`] }),
    );

    for (const name of Object.keys(HOT_OPCODES)) {
      measure(`finds the hot bytecode of ${name} in ${tier}`, { skip }, (t) => {
        const { json, program } = recording();
        const rows = json.bytecodes.filter((row) => row.function === name && row.tier === tier);
        const context = outline(rows);
        const all = sum(rows, 'samples');

        assertEnough(all, MIN_SAMPLES, outline(json.bytecodes));
        if (tier === 'Maglev' && node.major === 24 && rows[0].remark === '(no position table)')
          return t.skip('this build has no position tables for Maglev');

        const offset = hotOffsets()[name];
        const [hot] = rows;

        t.diagnostic(percent(hot.samples, all));
        assert.ok(hot.offset !== null && hot.offset <= offset && offset <= hot.endOffset, context);
        assert.equal(hot.line, lineOf(program, `hot in ${name}`), context);
        assertAtLeast(hot.samples, 0.9, all, `the first of ${context}`);
        if (tier === 'Ignition' || tier === 'Sparkplug') assert.equal(hot.offset, hot.endOffset);
      });
    }
  }
}

function describeCauses(node, way, skip) {
  // Maglev gives a peeled loop one line, and a busy machine stays in that tier for longer.
  const flags = node.hasMaglev ? ['--no-maglev'] : [];
  const recording = shared(() =>
    recordWorkload(node, way, 'causes.js', { flags, args: [`${150 * way.stretch}`] }),
  );

  for (const { what, name, inRuntime } of CAUSES) {
    measure(`charges ${what} to its line`, { skip }, (t) => {
      const { program, output } = recording();
      const { pid, windows } = JSON.parse(output.stdout);

      // All samples of the time count, so that one which is charged to nothing counts against it.
      const json = recording().jsonWith('--tid', `${pid}`, '--time', windows[name].join());
      const rows = inRuntime ? json.runtimeCalls : json.bytecodes;
      const own = rows.filter((row) => row.function === name && row.url === program);

      const line = lineOf(program, `cause in ${name}`);
      const onLine = own.filter((row) => row.line === line);

      t.diagnostic(percent(sum(onLine, 'samples'), json.samples));
      assertEnough(json.samples, MIN_SAMPLES, name);
      assertAtLeast(sum(onLine, 'samples'), 0.9, json.samples, outline(rows));
      if (inRuntime) assert.match(onLine[0].calleeUrl, /^node:/);
      if (what === 'pbkdf2Sync') assert.equal(onLine[0].callee, what);
    });
  }
}

function describeWasm(node, way, skip) {
  for (const [remark, flags] of Object.entries(WASM_TIERS)) {
    measure(`names a Wasm function and its tier ${remark}`, { skip }, () => {
      const recording = recordWorkload(node, way, 'wasm.js', { flags });
      const { json } = recording;
      const churn = functionRow(json, 'churn');
      const rows = json.bytecodes.filter((row) => row.function === 'churn');

      assert.deepEqual(churn.tiers, { Wasm: churn.self });
      assert.deepEqual(
        rows.map((row) => [row.tier, row.remark]),
        [['Wasm', remark]],
      );

      const underCaller = stacksThrough(recording.folded(), 'callWasm');
      const inWasm = underCaller.filter(({ frames }) => frames.some((f) => /^churn\b/.test(f)));
      assertAtLeast(sum(inWasm, 'count'), 0.9, churn.self, 'churn under its caller');
      assertAtLeast(churn.self, 0.8, sum(underCaller, 'count'), "churn's part of its caller");
    });
  }
}

describeEachNode('perf-js record', (node) => {
  const hotOffsets = shared(() => {
    const offsetOf = (name, opcode) =>
      printedBytecodes(node, [workload('hot-operation.js'), '0'], name).find(
        (code) => code.opcode === opcode,
      ).offset;

    return Object.fromEntries(
      Object.entries(HOT_OPCODES).map(([name, opcode]) => [name, offsetOf(name, opcode)]),
    );
  });

  for (const way of WAYS) {
    describe(way.title, () => {
      const skip = whyCannotRecord(node, way);

      describeHotBytecodes(node, way, skip, hotOffsets);
      describeCauses(node, way, skip);
      describeWasm(node, way, skip);
    });
  }
});
