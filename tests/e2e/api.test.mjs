// The npm package and the C API: profile(), PERFJS_RECORD and PerfMeasurement.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import {
  Recording,
  Scratch,
  agentPath,
  assertAtLeast,
  assertAtMost,
  describeEachNode,
  functionRow,
  lineOf,
  measure,
  nodes,
  packagePath,
  root,
  shared,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;
const PROGRAM = workload('api-profile.js');
const PERF_EVENT_OPEN = '298';
const PAGES_IN_40_MB = 10240;

// These match what Bun prints.
const HEADING = /^Sampling rate: (\d+\.\d{6}) microseconds\. Total samples: (\d+)$/m;
const FUNCTION_ROW = /^ *(\d+) {4}'(.*)#(?:<nil>|\w{6}):(\d+)'$/m;
const TIER_ROW = /^(.+): +(\d+) {2}\((\d+\.\d{6})%\)$/gm;
const BYTECODE_ROW = /^ *(\d+) {4}'(.*)#(?:<nil>|\w{6}):(\w+):(bc#\d+|<nil>)'$/m;

function compile(scratch, source, name, ...flags) {
  scratch.check(['cc', '-I', path.join(root, 'jitdump'), '-o', name, workload(source), ...flags]);
  return scratch.file(name);
}

const withoutPerfEvents = (scratch) => [
  compile(scratch, 'refuse-syscall.c', 'refuse'),
  PERF_EVENT_OPEN,
];

function useProfile(node, { repeats = 0, prefix = () => [] }) {
  const scratch = new Scratch();
  const flags = node.visibleInlining;
  const argv = [...prefix(scratch), node.path, ...flags, PROGRAM, packagePath, String(repeats)];

  fs.mkdirSync(scratch.file('tmp'));
  const { stdout, stderr } = scratch.check(argv, { env: { TMPDIR: scratch.file('tmp') } });

  assert.equal(stderr, '');
  assert.deepEqual(fs.readdirSync(scratch.file('tmp')), []);
  return JSON.parse(stdout);
}

function assertNamesHotCode({ functions, bytecodes, stackTraces, report, cpuprofile }) {
  const [hottest] = report.bytecodes;

  assert.equal(report.threads.length, 1);
  assertAtLeast(functionRow(report, 'divide').self, 0.7, report.samples, 'in divide');
  assert.equal(hottest.function, 'divide');
  if (hottest.offset !== null) assert.equal(hottest.line, lineOf(PROGRAM, 'the hot line'));

  assert.equal(Number(functions.match(HEADING)[2]), report.samples);
  assert.equal(functions.match(FUNCTION_ROW)[2], 'divide');
  assert.deepEqual(bytecodes.match(BYTECODE_ROW).slice(1), [
    String(hottest.samples),
    'divide',
    hottest.tier,
    hottest.offset === null ? '<nil>' : `bc#${hottest.offset}`,
  ]);
  assert.deepEqual(
    Object.fromEntries([...bytecodes.matchAll(TIER_ROW)].map(([, tier, n]) => [tier, Number(n)])),
    report.tiers,
  );
  assert.match(stackTraces[0], /^divide \(file:.*api-profile\.js:\d+:\d+\)\n/);
  assert.ok(cpuprofile.nodes.some(({ callFrame }) => callFrame.functionName === 'divide'));
}

function itProfiles(results, sampler) {
  for (const way of ['sync', 'async', 'worker']) {
    measure(`names the hot function and bytecode: ${way}`, () => {
      assert.equal(results()[way].report.sampler, sampler);
      assertNamesHotCode(results()[way]);
    });
  }

  measure('names code that was optimised before the package was loaded', () => {
    const { report } = results().early;

    assert.ok(functionRow(report, 'early').self > 0);
    assertAtMost(report.quality.unresolved, 0.05, report.samples, 'unresolved');
  });

  it('passes on failures and leaves nothing behind', () => {
    assert.deepEqual(results().failures, ['SyntaxError', 'RangeError']);
    assert.deepEqual(results().after, results().before);
    assert.equal(results().after.children, '');
    assert.match(results().last.functions, HEADING);
  });
}

describeEachNode('profile()', (node) => {
  describe('with perf events', { skip }, () => {
    const results = shared(() => useProfile(node, { repeats: 100 }));

    itProfiles(results, 'kernel');
    it('samples at the interval', () => assert.equal(results().sync.report.intervalUs, 500));
  });
});

describe('profile() where perf events are forbidden', () => {
  itProfiles(
    shared(() => useProfile(firstNode, { repeats: 5, prefix: withoutPerfEvents })),
    'timer',
  );
});

measure('profile() shares the agent of LD_PRELOAD', { skip }, () => {
  const prefix = (scratch) => scratch.withAgent([]);

  assertNamesHotCode(useProfile(firstNode, { repeats: 1, prefix }).sync);
});

it('the package is an ES module too, and rejects wrong arguments', () => {
  const source = `import all, { profile, PerfMeasurement } from ${JSON.stringify(`${packagePath}/index.mjs`)};
    import assert from 'node:assert/strict';
    assert.deepEqual(all, { profile, PerfMeasurement });
    assert.throws(() => profile(1), TypeError);
    assert.throws(() => profile(() => {}, 0), RangeError);
    assert.throws(() => new PerfMeasurement(), TypeError);
    assert.throws(() => PerfMeasurement.prototype.start.call({}), TypeError);`;

  new Scratch().check([firstNode.path, '--input-type=module', '-e', source]);
});

describe('PERFJS_RECORD', () => {
  const ways = [
    ['kernel', () => [], skip],
    ['timer', withoutPerfEvents, false],
  ];

  for (const [sampler, prefix, reason] of ways) {
    measure(`records a process and its child with the ${sampler} sampler`, { skip: reason }, () => {
      const scratch = new Scratch();
      const program = scratch.write(
        'app.js',
        `const { repeatFor } = require(${JSON.stringify(workload('cpu-time.js'))});
         const spin = () => Math.max(...Array(500).keys());
         function inParent() { repeatFor(200, spin); }
         function inChild() { repeatFor(200, spin); }
         if (process.argv[2]) inChild();
         else {
           require('child_process').execFileSync(process.execPath, [__filename, 'child']);
           inParent();
           process.exitCode = 7;
         }`,
      );
      const argv = [...prefix(scratch), ...scratch.withAgent([firstNode.path, program])];

      assert.equal(scratch.run(argv, { env: { PERFJS_RECORD: 'perf.data' } }).status, 7);
      fs.rmSync(scratch.logFolder, { recursive: true });

      const { json } = new Recording(scratch);
      assert.equal(json.sampler, sampler);
      for (const name of ['inParent', 'inChild'])
        assertAtLeast(functionRow(json, name).total, 0.2, json.samples, name);
      assert.ok(!fs.existsSync(scratch.file('perf.data.old')));
    });
  }
});

const linkFlags = [`-L${path.dirname(agentPath)}`, '-lperfjs'];

/** Runs `body` with the package's class in scope, and gives what it returns. */
function evaluate(node, body, { scratch = new Scratch(), prefix = [] } = {}) {
  const source = `const { PerfMeasurement } = require(${JSON.stringify(packagePath)});
    (async () => { ${body} })().then((result) => console.log(JSON.stringify(result)));`;

  return JSON.parse(scratch.check([...prefix, node.path, '--expose-gc', '-e', source]).stdout);
}

const hugePages = fs.existsSync('/sys/kernel/mm/transparent_hugepage/enabled')
  ? fs.readFileSync('/sys/kernel/mm/transparent_hugepage/enabled', 'utf8')
  : '';

describeEachNode('PerfMeasurement', (node) => {
  const reason = hugePages.includes('[always]') && 'huge pages hide the faults';

  it('counts the faults of 40 MB, and accumulates', { skip: reason }, () => {
    const [first, second, written, zeroed] = evaluate(
      node,
      `const m = new PerfMeasurement(PerfMeasurement.PAGE_FAULTS), counts = [], kept = [];
       const touch = () => kept.push(Buffer.allocUnsafeSlow(40 << 20).fill(1));
       m.start(); touch(); m.stop(); counts.push(m.page_faults);
       touch();
       m.start(); touch(); m.stop(); counts.push(m.page_faults);
       m.page_faults = 5; counts.push(m.page_faults);
       m.reset(); counts.push(m.page_faults);
       return counts;`,
    );

    assert.ok(first >= PAGES_IN_40_MB && first < 1.1 * PAGES_IN_40_MB, `${first} faults`);
    assert.ok(second >= 2 * PAGES_IN_40_MB && second < 2.2 * PAGES_IN_40_MB, `${second} faults`);
    assert.deepEqual([written, zeroed], [5, 0]);
  });

  it('gives an addon the C object, and NULL for other values', () => {
    const scratch = new Scratch();
    const addon = compile(scratch, 'measure.c', 'measure.node', '-shared', '-fPIC');
    const body = `const m = new PerfMeasurement(PerfMeasurement.ALL);
      m.page_faults = 42;
      return [m, {}, null, 1, Object.create(m)].map(require(${JSON.stringify(addon)}).pageFaultsOf);`;

    assert.deepEqual(evaluate(node, body, { scratch }), [42, -1, -1, -1, -1]);
  });
});

describe('PerfMeasurement', () => {
  it('counts the faults of 40 MB from C as perf stat does', { skip }, () => {
    const scratch = new Scratch();
    const program = compile(scratch, 'measure.c', 'measure', ...linkFlags);
    const [none, all] = ['0', '40'].map((size) => {
      const argv = ['perf', 'stat', '-x,', '-e', 'page-faults', program, size];
      const { stdout, stderr } = scratch.check(argv, {
        env: { LD_LIBRARY_PATH: path.dirname(agentPath) },
      });

      return { ours: stdout.split(' ').map(Number), perf: parseInt(stderr, 10) };
    });

    assert.ok(Math.abs(all.ours[0] - PAGES_IN_40_MB) < 20, `${all.ours[0]} faults`);
    assert.ok(Math.abs(all.ours[0] - (all.perf - none.perf)) < 50, JSON.stringify([none, all]));
    assert.equal(all.ours[1], 1);
  });

  it('tells what it cannot count, and counts switches without perf events', () => {
    // A wait that is over before it begins makes no switch, so there are some to spare.
    const scratch = new Scratch();
    const result = evaluate(
      firstNode,
      `const m = new PerfMeasurement(PerfMeasurement.ALL);
       m.start();
       for (let i = 0; i < 30; i++) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
       m.stop();
       m.cpu_cycles = 3;
       return [m.eventsMeasured, m.cpu_cycles, m.cpu_migrations, m.context_switches >= 20,
               PerfMeasurement.canMeasureSomething(), PerfMeasurement.NUM_MEASURABLE_EVENTS];`,
      { scratch, prefix: withoutPerfEvents(scratch) },
    );

    assert.deepEqual(result, [0x380, -1, -1, true, true, 11]);
  });

  const measured = shared(() =>
    evaluate(firstNode, 'return new PerfMeasurement(PerfMeasurement.ALL).eventsMeasured'),
  );

  it('releases descriptors on close, dispose and collection', (t) => {
    if (measured() === 0x380) return t.skip('no event here needs a descriptor');

    const counts = evaluate(
      firstNode,
      `const open = () => require('fs').readdirSync('/proc/self/fd').length, before = open();
       const make = () => new PerfMeasurement(PerfMeasurement.ALL), counts = [];
       const closed = make(); counts.push(open() > before);
       closed.close(); counts.push(open() - before);
       const disposed = make();
       disposed[Symbol.dispose ?? Symbol.for('Symbol.dispose')](); counts.push(open() - before);
       make(); make();
       for (let i = 0; i < 20 && open() > before; i++) { gc(); await new Promise(setImmediate); }
       return [...counts, open() - before];`,
    );

    assert.deepEqual(counts, [true, 0, 0, 0]);
  });

  it('counts instructions', (t) => {
    if (!(measured() & 0x002)) return t.skip('this machine has no hardware events');

    const instructions = evaluate(
      firstNode,
      `const m = new PerfMeasurement(PerfMeasurement.INSTRUCTIONS);
       m.start(); for (let i = 0; i < 1e8; i++) globalThis.last = i; m.stop();
       return m.instructions;`,
    );

    assert.ok(instructions > 1e8 && instructions < 1e10, `${instructions} instructions`);
  });
});
