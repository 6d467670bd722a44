// Programs to run under the agent, and the checks that each of its logs must pass.
import assert from 'node:assert/strict';

import { KIND, disassemble, inlined, positions, readLogs, varints } from './agent-logs.mjs';
import { Scratch } from './scratch.mjs';

const MARKER_INTERVAL = 100_000_000n;

export const NATIVES = '--allow-natives-syntax';
export const COMPACT = ['--expose-gc', '--compact-on-every-full-gc'];

export const tiersProgram = (node) => `
  function leaf(a, b) { return (a + 100000.5) % b; }
  function outer(a) { return leaf(a, 3.3) + path.posix.isAbsolute('/'); }
  const path = require('path');
  function warm() {
    for (const f of [leaf, outer, path.posix.isAbsolute]) %PrepareFunctionForOptimization(f);
    for (let i = 0; i < 20; i++) outer(i + 0.5);
  }
  warm(); %CompileBaseline(outer); outer(1.5);
  ${node.hasMaglev ? 'warm(); %OptimizeMaglevOnNextCall(outer); outer(1.5);' : ''}
  warm(); %OptimizeFunctionOnNextCall(outer); console.log(outer(1.5));`;

export const CHURN = `
  const kept = [];
  for (let i = 0; i < 1500; i++) {
    const f = new Function('return function churn' + i + '(x) { return x + ' + i + '; }')();
    f(1);
    if (i % 10 === 0) kept.push(f);
  }
  gc(); gc();
  for (const f of kept) %CompileBaseline(f);
  console.log(kept.reduce((sum, f) => f(sum), 0));`;

/** Runs Node with the agent. `log` is that of the first process. */
export function runWithAgent(node, args, { scratch = new Scratch(), env, prefix = [] } = {}) {
  const { stdout, stderr } = scratch.check(
    [...prefix, ...scratch.withAgent([node.path, ...args])],
    { env },
  );
  const logs = readLogs(scratch.logFolder);

  logs.forEach(checkInvariants);
  return { scratch, stdout, stderr, logs, log: logs[0] };
}

export function runTiers(node, flags = [], options = {}) {
  const scratch = new Scratch();
  const args = [NATIVES, '--sparkplug', ...flags, scratch.write('a b.js', tiersProgram(node))];
  return { args, ...runWithAgent(node, args, { scratch, ...options }) };
}

export const named = (records, name) =>
  records.filter((r) => new RegExp(`:\\W*${name} `).test(r.name));
export const codeOf = (log, name, kind) =>
  named(log.codes, name).find((code) => code.kind === kind);

export function checkInvariants(log) {
  assert.equal(log.records[0].list, 'engines');
  log.byId.forEach((entry, id) => assert.equal(entry?.id ?? 0, id));

  let [time, marker] = [log.time, 0n];
  for (const [i, entry] of log.records.entries()) {
    assert.ok(entry.time >= time, 'records are in time order');
    time = entry.time;

    if (entry.list === 'markers') marker = time;
    if (['bytecodes', 'codes', 'moves'].includes(entry.list))
      assert.ok(time - marker <= MARKER_INTERVAL, 'code has a recent marker');
    if (entry.major && i + 1 < log.records.length) assert.equal(log.records[i + 1].list, 'markers');

    if (entry.script)
      assert.ok(entry.script < entry.id && log.byId[entry.script].list === 'scripts');
    if (entry.bytecode) assert.ok(entry.bytecode < entry.id && log.byId[entry.bytecode].bytes);
  }
}

/** Checks every table in the log against the bytecode or code that it belongs to. */
export function checkTables(log) {
  assert.deepEqual(log.notes, []);

  for (const bytecode of log.bytecodes) {
    const starts = new Set([-1, ...disassemble(log, bytecode).map(({ offset }) => offset)]);
    for (const { offset } of positions(log, bytecode.positions))
      assert.ok(starts.has(offset), bytecode.name);
  }

  for (const code of log.codes.filter(({ kind }) => kind !== KIND.Other)) {
    const bytecode = log.byId[code.bytecode];
    const withoutTier = ({ name }) => name.replace(/^\w+:(o?[+*]'?|[~^])?/, '');
    assert.equal(withoutTier(bytecode), withoutTier(code));

    if (code.kind === KIND.Sparkplug) {
      assert.equal(varints(code.positions).length, disassemble(log, bytecode).length + 1);
    } else {
      for (const { offset, inlining } of positions(log, code.positions))
        assert.ok(offset <= code.size && inlining < inlined(log, code).length);
    }
  }
}
