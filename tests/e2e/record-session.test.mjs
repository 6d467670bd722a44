// The recorder as a command: its options, the program's streams and signals, and attaching.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertAtMost,
  assertEnough,
  assertNoneLost,
  describeEachNode,
  functionRow,
  measure,
  nodes,
  shared,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import {
  assertWholeStacks,
  converse,
  copyWorkload,
  ownRecord,
  percent,
  recordCommand,
  totalOf,
  whileRecorderIsStopped,
  whyCannotRecord,
} from './lib/record.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;

/** Each working step lasts 200 ms. */
const STEP_SAMPLES = 100;

const CTRL_C = '\x03';
const PROGRESS = /\d s, \d+ samples/;

/** Some builds have no tables for Maglev, which would hide the inlined `spin`. */
function steps(node, ...names) {
  return [node.path, ...node.tierFlags.TurboFan, workload('steps.js'), ...names];
}

/** `argv` on a terminal of its own, whose keyboard is the standard input. */
function onTerminal(argv) {
  const command = `exec ${argv.map((word) => `'${word}'`).join(' ')}`;
  return ['env', 'TERM=xterm', 'SHELL=/bin/sh', 'script', '-qec', command, '/dev/null'];
}

function assertHasStep(recording, name) {
  assertEnough(totalOf(recording.json, name), STEP_SAMPLES, name);
}

/** A finished file is one that perf reads too, and that gives no warning of an early end. */
function assertComplete(recording) {
  assert.equal(recording.perfSamples().length, recording.json.samples);
  assert.deepEqual(
    recording.json.warnings.filter((warning) => !/Maglev|kernel/i.test(warning)),
    [],
  );

  // Without a loss to explain it, a short recording is one that ended early.
  if (totalOf(recording.json, 'early') < STEP_SAMPLES) {
    assertNoneLost(recording.json);
    assert.fail(`only ${totalOf(recording.json, 'early')} samples in early`);
  }
}

describe('the recorded program', { skip }, () => {
  const run = (options, argv, spawnOptions) => {
    const scratch = new Scratch();
    return scratch.run(recordCommand(scratch, options, argv), spawnOptions);
  };

  it('keeps its streams, arguments and exit status', () => {
    const script = 'cat; printf "[%s]" "$@"; echo problem >&2; exit 7';
    const argv = ['sh', '-c', script, 'sh', 'a b', '-q', ''];
    const { status, stdout, stderr } = run(['-q'], argv, { input: 'input\n' });

    assert.deepEqual([status, stdout, stderr], [7, 'input\n[a b][-q][]', 'problem\n']);
  });

  it('inherits no further files, and no blocked or ignored signals', () => {
    const argv = ['sh', '-c', 'ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status'];

    assert.equal(run(['-q'], argv).stdout, new Scratch().check(argv).stdout);
  });

  it("keeps the user's LD_PRELOAD", () => {
    const scratch = new Scratch();
    const library = scratch.file('own.so');
    scratch.check(['cc', '-shared', '-fPIC', '-DSPIN=spin', '-o', library, workload('spin.c')]);

    const argv = [firstNode.path, '-p', 'fs.readFileSync("/proc/self/maps", "utf8")'];
    const { stdout } = ownRecord(argv, { scratch, env: { LD_PRELOAD: library } }).output;

    assert.ok(stdout.includes(library));
    assert.match(stdout, /libperfjs\.so/);
  });

  it('is named in an error if it does not exist', () => {
    const { status, stderr } = run([], ['no-such-program']);

    assert.notEqual(status, 0);
    assert.match(stderr, /no-such-program/);
  });

  const endings = [
    { title: 'SIGINT to its group', status: 130, send: (pid) => process.kill(-pid, 'SIGINT') },
    { title: 'SIGTERM to the recorder', status: 143, send: (pid) => process.kill(pid, 'SIGTERM') },
    { title: 'SIGKILL to itself', status: 137, send: (_, pid) => process.kill(pid, 'SIGKILL') },
  ];

  for (const { title, status, send } of endings) {
    measure(`leaves a complete recording after ${title}`, async () => {
      const scratch = new Scratch();
      const argv = recordCommand(scratch, [], steps(firstNode, 'early', 'print', 'forever'));
      const { child, nextLine, ended } = converse(scratch, argv);

      send(child.pid, Number(await nextLine()));
      const result = await ended;

      assert.equal(result.status, status, result.stderr);
      assertComplete(new Recording(scratch));
    });
  }

  measure('leaves a complete recording after a crash', () => {
    const scratch = new Scratch();
    const argv = recordCommand(scratch, [], steps(firstNode, 'early', 'crash'));

    assert.equal(scratch.run(['prlimit', '--core=0', ...argv]).status, 139);
    assertComplete(new Recording(scratch));
  });

  measure('handles Ctrl-C itself, once, and is recorded while it does', async () => {
    const scratch = new Scratch();
    const program = scratch.write(
      'handler.js',
      `const { repeatFor } = require(${JSON.stringify(workload('cpu-time.js'))});
       let count = 0;
       setInterval(() => {}, 1000);
       process.on('SIGINT', function early() {
         count++;
         repeatFor(200, () => {});
         setTimeout(() => process.exit(40 + count), 50);
       });
       console.log('ready');`,
    );
    const argv = recordCommand(scratch, ['-q'], [firstNode.path, program]);
    const { child, nextLine, ended } = converse(scratch, onTerminal(argv));

    assert.match(await nextLine(), /ready/);
    child.stdin.write(CTRL_C);

    assert.equal((await ended).status, 41);
    assertComplete(new Recording(scratch));
  });
});

describe('perf-js record', { skip }, () => {
  const argv = steps(firstNode, 'early');
  const plain = shared(() => ownRecord(argv, { env: { PATH: '/nonexistent' } }));

  measure('samples CPU time at 999 Hz, without a perf binary', () => {
    assert.match(plain().json.event, /^(cpu|task)-clock/);
    assert.equal(plain().json.intervalUs, 1001);
    assertHasStep(plain(), 'early');
  });

  it('ends with a summary of tiers and functions on standard error', () => {
    const { stdout, stderr } = plain().output;
    const [tier] = Object.entries(plain().json.tiers).sort((a, b) => b[1] - a[1])[0];

    assert.equal(stdout, '');
    for (const text of [tier, 'spin', 'perf.data']) assert.ok(stderr.includes(text), stderr);
  });

  it('shows progress only on a terminal', () => {
    const scratch = new Scratch();
    const longer = steps(firstNode, 'early', 'late', 'late', 'late', 'late');
    const { stdout } = scratch.check(onTerminal(recordCommand(scratch, [], longer)));

    assert.match(stdout, PROGRESS);
    assert.doesNotMatch(plain().output.stderr, PROGRESS);
  });

  measure('samples at the rate of -F', () => {
    const { json } = ownRecord(argv, { options: ['-F', '200'] });

    assert.equal(json.intervalUs, 5000);
    assertAtMost(totalOf(json, 'early'), 0.4, totalOf(plain().json, 'early'), 'samples');
  });

  measure('keeps its samples in a time namespace whose clock is behind', (t) => {
    const scratch = new Scratch();
    const behind = ['unshare', '--time', '--monotonic=-10', '--fork'];
    if (scratch.run([...behind, 'true']).status !== 0) return t.skip('no time namespaces');

    scratch.check([...behind, ...recordCommand(scratch, [], argv)]);
    assertComplete(new Recording(scratch));
  });

  it('samples the event of -e', () => {
    const script = 'function fill() { Buffer.alloc(1e8, 1); } fill()';
    const options = ['-e', 'page-faults'];
    const { json } = ownRecord([firstNode.path, '-e', script], { options });

    assert.match(json.event, /^page-faults/);
    assert.ok(totalOf(json, 'fill') > 0);
  });

  it('samples context switches, or says what an ordinary user needs for that', (t) => {
    const scratch = new Scratch({ ordinaryUser: true });
    if (whyNoPerf(scratch)) return t.skip(whyNoPerf(scratch));

    const { status, stderr } = scratch.perfJs(['record', '-e', 'cs', '--', 'sleep', '0.01']);

    if (status === 0) assert.ok(new Recording(scratch).json.samples > 0);
    else assert.match(stderr, /only in the kernel.*perf_event_paranoid=1/);
  });

  it('refuses an unknown event, without running the command', () => {
    const scratch = new Scratch();
    const { status, stderr } = scratch.perfJs(['record', '-e', 'nonsense', '--', 'touch', 'ran']);

    assert.equal(status, 2);
    assert.match(stderr, /nonsense/);
    assert.deepEqual(fs.readdirSync(scratch.path), []);
  });

  measure('skips a warm-up with -D, and still names the code compiled in it', async () => {
    const delayMs = 1500;
    const scratch = new Scratch();
    const program = steps(firstNode, 'early', 'print', 'wait', 'late');
    const started = performance.now();
    const { child, nextLine, ended } = converse(
      scratch,
      recordCommand(scratch, ['-D', `${delayMs}`], program),
    );

    await nextLine();
    const wasInTime = performance.now() - started < delayMs;
    setTimeout(() => child.stdin.end('\n'), delayMs);
    assert.equal((await ended).status, 0);

    const recording = new Recording(scratch);
    const { json } = recording;

    assertHasStep(recording, 'late');
    assertAtLeast(functionRow(json, 'spin').self, 0.7, json.samples, 'spin');
    if (wasInTime) assert.equal(totalOf(json, 'early'), 0);
  });
});

describe('losses', { skip }, () => {
  const way = { ordinaryUser: true };

  measure('stay under 1% with ulimit -l 64', { skip: whyCannotRecord(firstNode, way) }, (t) => {
    const scratch = new Scratch(way);

    // The ring holds 8 ms. On two cores, V8's helper threads keep the recorder waiting for longer.
    const argv = [firstNode.path, '--single-threaded', copyWorkload(scratch, 'typescript.js')];
    scratch.check(['prlimit', '--memlock=65536', ...recordCommand(scratch, [], argv)]);

    const recording = new Recording(scratch);
    const { sampler, samples, quality } = recording.json;

    t.diagnostic(`${percent(quality.lost, samples + quality.lost)} lost`);
    assert.equal(sampler, 'kernel');
    assertWholeStacks(recording);
    assertAtMost(quality.lost, 0.01, samples + quality.lost, 'lost');
  });

  measure('are reported, and spare the mappings of a process that starts meanwhile', async () => {
    const scratch = new Scratch();
    const unread = ['early', 'early', 'early', 'child', 'early'];
    const program = steps(firstNode, 'print', 'wait', ...unread, 'print', 'wait', 'late');
    const recorder = converse(scratch, recordCommand(scratch, [], program));

    const pid = await whileRecorderIsStopped(recorder);
    const { status, stderr } = await recorder.ended;
    const recording = new Recording(scratch);
    const json = recording.jsonWith('--pid', pid);

    assert.equal(status, 0, stderr);
    assert.ok(recording.json.quality.lost > 0);
    assert.match(stderr, /lost/);
    assertHasStep({ json }, 'late');
    assertAtMost(json.quality.truncated + json.quality.unresolved, 0.02, json.samples, 'damaged');
  });
});

describeEachNode('perf-js record', (node) => {
  measure('follows workers and child processes', { skip }, () => {
    const recording = ownRecord([node.path, workload('family.js')]);
    const { parent, child } = JSON.parse(recording.output.stdout);
    const inParent = recording.jsonWith('--pid', `${parent}`);

    assertEnough(totalOf(inParent, 'inMain'), 150, 'inMain');
    assertEnough(totalOf(inParent, 'inWorker'), 40, 'inWorker');
    assert.equal(totalOf(inParent, 'inChild'), 0);
    assertEnough(totalOf(recording.jsonWith('--pid', `${child}`), 'inChild'), 40, 'inChild');
  });

  /** Attaches to a program whose two threads are already at work, and which must survive that. */
  async function attach(wrap) {
    const scratch = new Scratch();
    const program = steps(node, 'thread', 'early', 'print', 'forever');
    const { child, nextLine, ended } = converse(scratch, wrap(scratch, program));

    try {
      const argv = [scratch.command, 'record', '-p', await nextLine(), '-d', '0.5'];
      return new Recording(scratch, scratch.check(argv));
    } finally {
      child.kill('SIGKILL');
      assert.equal((await ended).signal, 'SIGKILL');
      fs.rmSync(scratch.logFolder, { recursive: true, force: true });
    }
  }

  measure('attaches to all threads of a process with the agent', { skip }, async () => {
    const { json } = await attach((scratch, program) => scratch.withAgent(program));

    for (const name of ['forever', 'inWorker'])
      assertAtLeast(totalOf(json, name), 0.1, json.samples, name);
    assertAtLeast(functionRow(json, 'spin').self, 0.8, json.samples, 'spin');
    assertAtMost(json.quality.truncated, 0.02, json.samples, 'truncated');
    assert.notEqual(json.bytecodes[0].offset, null);
    assert.equal(totalOf(json, 'early'), 0);
  });

  if (node !== firstNode) return;

  measure(
    'attaches to a process without the agent, and says what is missing',
    { skip },
    async () => {
      const { json, output } = await attach((_, program) => program);

      assert.match(output.stderr, /LD_PRELOAD/);
      assertEnough(json.samples, 50, 'the process');
      assert.equal(totalOf(json, 'spin'), 0);
    },
  );
});
