// A program does not notice libperfjs.so, whichever of Node's features it uses.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { it } from 'node:test';

import { KIND } from './lib/agent-logs.mjs';
import {
  CHURN,
  COMPACT,
  NATIVES,
  checkTables,
  codeOf,
  named,
  runTiers,
  runWithAgent,
} from './lib/agent-runs.mjs';
import { Scratch, describeEachNode } from './lib/harness.mjs';

describeEachNode('the program under the agent', (node) => {
  it('keeps its arguments, and its code caches in both directions', () => {
    const scratch = new Scratch();
    const program = scratch.write(
      'cache.js',
      `const fs = require('fs');
      const [, , from, to] = process.argv;
      const script = new (require('vm').Script)('\\n\\n(function cached() { return 42; })()', {
        cachedData: fs.existsSync(from) ? fs.readFileSync(from) : undefined,
      });
      const result = script.runInThisContext();
      fs.writeFileSync(to, script.createCachedData());
      const usage = require('internal/test/binding').internalBinding('builtins').getCacheUsage();
      console.log(script.cachedDataRejected, result, require('v8').cachedDataVersionTag(),
        process.execArgv, process.env.NODE_OPTIONS, [...usage.compiledWithoutCache].length);`,
    );
    const args = ['--expose-internals', '--no-warnings', program];

    scratch.check([node.path, ...args, 'none', 'plain.bin']);
    const expected = scratch.check([node.path, ...args, 'plain.bin', 'unused.bin']).stdout;
    const { stdout, log } = runWithAgent(node, [...args, 'plain.bin', 'agent.bin'], { scratch });

    assert.match(expected, /^false 42 /);
    assert.equal(stdout, expected);
    assert.equal(scratch.check([node.path, ...args, 'agent.bin', 'unused.bin']).stdout, expected);
    assert.match(codeOf(log, 'cached', KIND.Trampoline).name, /:3(:17)?$/);
    checkTables(log);
  });

  it('runs with --jitless', () => {
    const { log, stdout } = runWithAgent(node, ['--jitless', '-p', '(function answer() { return 42; })()']);

    assert.equal(stdout, '42\n');
    assert.ok(named(log.bytecodes, 'answer').length > 0);
    assert.match(log.notes.join(), /--jitless/);
  });

  it('runs with the profiler, coverage and the permission model', () => {
    const permission = ['--permission', '--experimental-permission'].find(
      (flag) => new Scratch().run([node.path, flag, '-e', '0']).status === 0,
    );
    const variants = [[['--cpu-prof']], [[], { env: { NODE_V8_COVERAGE: 'coverage' } }]];
    if (permission) variants.push([[permission, '--allow-fs-read=*']]);

    for (const [flags, options] of variants) {
      const { log, stdout } = runTiers(node, flags, options);

      assert.equal(Number(stdout), ((1.5 + 100000.5) % 3.3) + 1);
      assert.match(log.byId[named(log.codes, 'outer').at(-1).script].name, /a b\.js$/);
      checkTables(log);
    }
  });

  it('runs with a breakpoint in an inlined function', () => {
    const { log, stdout } = runWithAgent(node, [
      NATIVES,
      '-e',
      `function leaf(a) { return a + 1; }
      function outer(a) { return leaf(a) * 2; }
      const session = new (require('inspector').Session)();
      let pauses = 0;
      session.connect();
      session.on('Debugger.paused', () => pauses++);
      session.post('Debugger.enable');
      session.post('Debugger.setBreakpointByUrl', { url: '[eval]', lineNumber: 0, columnNumber: 20 });
      for (let round = 0; round < 2; round++) {
        %PrepareFunctionForOptimization(leaf); %PrepareFunctionForOptimization(outer); outer(1);
        %OptimizeFunctionOnNextCall(outer); outer(1);
        session.post('Debugger.disable');
      }
      console.log(pauses);`,
    ]);

    assert.equal(stdout, '2\n');
    assert.equal(log.byId[codeOf(log, 'outer', KIND.TurboFan).script].name, '[eval]');
    checkTables(log);
  });

  it('builds a snapshot that works without the agent and with it', (t) => {
    const scratch = new Scratch();
    const entry = scratch.write(
      'entry.js',
      `function answer() { return 42; }
      answer();
      require('v8').startupSnapshot.setDeserializeMainFunction(() => console.log(answer()));`,
    );
    const blob = ['--snapshot-blob', 'snapshot.blob'];
    const build = ['--title=builder', ...blob, '--build-snapshot', entry];

    if (scratch.run([node.path, ...build]).status || scratch.run([node.path, ...blob]).status !== 0)
      return t.skip('this Node cannot build and run snapshots');

    assert.match(runWithAgent(node, build, { scratch }).log.notes.join(), /builds a snapshot/);
    assert.equal(scratch.check([node.path, ...blob]).stdout, '42\n');
    assert.equal(runWithAgent(node, blob, { scratch }).stdout, '42\n');
  });

  it('goes on when the log reaches a limit', () => {
    const LIMIT = 102400;
    const args = [NATIVES, '--sparkplug', ...COMPACT, '-e', CHURN];

    for (const options of [
      { env: { PERFJS_MAX_SIZE: '100K' } },
      { prefix: ['prlimit', `--fsize=${LIMIT}`] },
    ]) {
      const { log, stdout } = runWithAgent(node, args, options);

      assert.equal(stdout, '111750\n');
      assert.equal(log.stopErrno, os.constants.errno.EFBIG);
      assert.ok(log.stopTime >= log.records.at(-1).time);
      assert.ok(fs.statSync(log.file).size <= LIMIT && fs.statSync(log.dumpFile).size <= LIMIT);
    }
  });

  it('keeps files that it opens under the numbers of the logs', () => {
    const { log, scratch } = runWithAgent(node, [
      NATIVES,
      '--sparkplug',
      ...COMPACT,
      '-e',
      `const fs = require('fs');
      const isLog = (fd) => /\\.(log|dump)$/.test(fs.readlinkSync('/proc/self/fd/' + fd));
      const logs = fs.readdirSync('/proc/self/fd').filter((fd) => fs.existsSync('/proc/self/fd/' + fd) && isLog(fd));
      for (const fd of logs) fs.closeSync(Number(fd));
      while (fs.openSync('mine', 'w+') < Math.max(...logs));
      ${CHURN}`,
    ]);

    assert.equal(fs.statSync(scratch.file('mine')).size, 0);
    assert.equal(log.stopErrno, os.constants.errno.EBADF);
  });
});

it('does nothing in a process without V8', () => {
  const scratch = new Scratch();

  assert.match(scratch.check(scratch.withAgent(['readlink', '/proc/self/exe'])).stdout, /^\//);
  assert.ok(!fs.existsSync(scratch.logFolder));
});
