// The report's deoptimisations are those that V8 traces in the same run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';

import { readLogs } from './lib/agent-logs.mjs';
import { Scratch, describeEachNode, lineOf, sum, workload } from './lib/harness.mjs';
import { ownRecord, whyCannotRecord } from './lib/record.mjs';

const program = workload('deopts.js');

const FLAGS = ['--allow-natives-syntax', '--no-concurrent-recompilation', '--no-concurrent-osr'];
const TRACE = ['--trace-deopt-verbose', '--redirect-code-traces'];
const BAILOUT =
  /\[bailout \(kind: deopt-(\w+), reason: (.*?)\): begin\. deoptimizing .*?<JSFunction (\w+).*?(?:<Code (MAGLEV|TURBOFAN).*)?\n(?: *;;; deoptimize at <(.*?)>)?/g;

/** V8 writes a file for each isolate. It gives no position for a lazy deoptimisation. */
function traced(scratch) {
  const folder = path.dirname(scratch.file('perf.data'));

  return fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.asm'))
    .flatMap((name) => [...fs.readFileSync(path.join(folder, name), 'utf8').matchAll(BAILOUT)])
    .map(([, kind, reason, name, tier = 'turbofan', place]) =>
      {
      const innermost = kind === 'lazy' ? '' : place;
      return [name, tier.toLowerCase(), kind, reason, innermost].join(' ');
    });
}

function reported({ deopts }) {
  return deopts.flatMap((row) => {
    const place = row.kind === 'lazy' ? '' : `${row.url}:${row.line}:${row.column}`;
    const name = row.inlinedInto ?? row.function;
    const text = [name, row.tier.toLowerCase(), row.kind, row.reason, place].join(' ');
    return Array(row.count).fill(text);
  });
}

function planted(lines) {
  return lines.filter((line) => /^(eager|inner|outer|lazy|looping) /.test(line)).sort();
}

describeEachNode('deoptimisations', (node) => {
  const skip = whyCannotRecord(node);

  function check({ flags = [], args = [], tier = 'turbofan' }) {
    const scratch = new Scratch();
    const argv = [node.path, ...FLAGS, ...TRACE, ...flags, program, ...args];
    const { json } = ownRecord(argv, { scratch });
    const rows = (name) => json.deopts.filter((row) => row.function === name);

    assert.deepEqual(planted(reported(json)), planted(traced(scratch)));

    assert.equal(sum(rows('eager'), 'count'), 3);
    assert.equal(rows('eager')[0].tier.toLowerCase(), tier);
    assert.equal(rows('inner')[0].line, lineOf(program, 'point.y'));
    assert.equal(rows('inner')[0].inlinedInto, 'outer');
    assert.equal(rows('lazy')[0].kind, 'lazy');
    assert.equal(rows('lazy')[0].line, lineOf(program, '  callee(shouldInvalidate)'));
    assert.ok(rows('looping').length > 0, 'none in code that was entered in a loop');
  }

  it('match the trace for TurboFan', { skip }, () => check({}));

  it('match it for Maglev', { skip: skip || (!node.hasMaglev && 'no Maglev') }, () =>
    check({ flags: ['--maglev'], args: ['maglev'], tier: 'maglev' }),
  );

  it('match it in a worker', { skip }, () => check({ args: ['worker'] }));

  it("match it while V8's profiler and an inspector session run", { skip }, () => {
    const session = `import { Session } from 'node:inspector';
      const session = new Session();
      session.connect();
      for (const method of ['Debugger.enable', 'Profiler.enable', 'Profiler.start']) session.post(method);`;

    check({ flags: ['--cpu-prof', `--import=data:text/javascript,${encodeURIComponent(session)}`] });
  });

  it("are said to be missing without V8's tables", { skip }, () => {
    const { json } = ownRecord([node.path, ...FLAGS, program], { env: { PERFJS_V8_TABLES: '0' } });

    assert.equal(json.deopts, null);
  });

  it('leave V8 with as much writable memory as it had', () => {
    const scratch = new Scratch();
    const script = `require(${JSON.stringify(program)});
      const maps = fs.readFileSync('/proc/self/maps', 'utf8');
      for (const [, start, end] of maps.matchAll(/^(\\w+)-(\\w+) rw.*node[.so\\d]*$/gm))
        console.log(parseInt(end, 16) - parseInt(start, 16));`;
    const argv = [node.path, ...FLAGS, '-e', script];
    const { stdout } = scratch.check(scratch.withAgent(argv));

    assert.ok(readLogs(scratch.logFolder)[0].deopts.length > 0);
    assert.notEqual(stdout, '');
    assert.equal(stdout, scratch.check(argv).stdout);
  });
});
