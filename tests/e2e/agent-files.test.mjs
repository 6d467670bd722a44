// The agent's jitdump and an engine's own never get in each other's way and end the program.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import { readLogs } from './lib/agent-logs.mjs';
import { Scratch, describeEachNode, workload } from './lib/harness.mjs';

const COMPILE = `
  let sum = 0;
  for (let i = 0; i < 300; i++) {
    const multiply = new Function('x', 'return x * ' + i);
    for (let j = 0; j < 5000; j++) sum += multiply(j);
  }
  (globalThis.print ?? console.log)(sum);
`;
const SUM = '560512875000\n';
const DUMP_PADDING_OFFSET = 16;

/** The file that has the name of the agent's jitdump lacks the agent's mark. */
function assertDumpIsEngines(log) {
  const mark = fs.readFileSync(log.dumpFile).readUInt32LE(DUMP_PADDING_OFFSET);

  assert.notEqual(mark, Number(BigInt.asUintN(32, log.id)));
  assert.equal(log.stopErrno, 0);
}

describeEachNode("the agent's jitdump", (node) => {
  it("gives way to V8's own, in the same folder", () => {
    const scratch = new Scratch();
    const program = `
      require('v8').setFlagsFromString('--perf-prof');
      new (require('worker_threads').Worker)(${JSON.stringify(COMPILE)}, { eval: true });
    `;
    const { stdout } = scratch.check(scratch.withAgent([node.path, '-e', program]), {
      env: { PERFJS_DIR: scratch.path },
    });

    assert.equal(stdout, SUM);
    assertDumpIsEngines(readLogs(scratch.path).find((log) => log.isolates.length === 2));
  });
});

describe('the agent in Deno', () => {
  const deno = process.env.PERFJS_TEST_DENO || 'deno';
  const skip = spawnSync(deno, ['--version']).status !== 0 && 'no Deno: set PERFJS_TEST_DENO';

  it('does not ask for a jitdump that V8 would try to delete', { skip }, () => {
    const scratch = new Scratch();
    const argv = [deno, 'eval', '--v8-flags=--perf-prof-delete-file', COMPILE];

    assert.equal(scratch.check(scratch.withAgent(argv), { env: { NO_COLOR: '1' } }).stdout, SUM);
  });
});

describe('the agent in jsc', () => {
  const skip = spawnSync('jsc', ['-e', '0']).status !== 0 && 'jsc is not on PATH';
  const argv = ['jsc', '-e', COMPILE];

  it("gives way to the engine's own jitdump, in the same folder", { skip }, () => {
    const scratch = new Scratch();
    const env = { JSC_useJITDump: '1', JSC_jitDumpDirectory: scratch.logFolder };

    assert.equal(scratch.check(scratch.withAgent(argv), { env }).stdout, SUM);
    assertDumpIsEngines(readLogs(scratch.logFolder)[0]);
  });

  it('does not ask for a jitdump that the engine could not map', { skip }, () => {
    const scratch = new Scratch();
    scratch.check(['cc', '-shared', '-fPIC', '-o', 'no.so', workload('refuse-code-mappings.c')]);

    const preload = `LD_PRELOAD=./no.so:${scratch.agent}`;
    assert.equal(scratch.check(['env', preload, ...argv]).stdout, SUM);
    assert.match(readLogs(scratch.logFolder)[0].notes.join(), /cannot receive the engine's jitdump/);
  });
});
