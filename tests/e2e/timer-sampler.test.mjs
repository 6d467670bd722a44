// The timer sampler leaves programs as they are, follows their threads and processes, and takes
// over where perf events are forbidden.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertAtMost,
  assertEnough,
  describeEachNode,
  measure,
  nodes,
  shared,
  workload,
} from './lib/harness.mjs';
import {
  converse,
  copyWorkload,
  ownRecord,
  recordCommand,
  totalOf,
  whyCannotRecord,
} from './lib/record.mjs';

const TIMER = ['-q', '--sampler', 'timer'];
const TIMER_CREATE = '222';
const PERF_EVENT_OPEN = '298';
const AGENT_SIGNAL = 60;
const RING_SLOTS = 512;

// Kernels tick at 100 Hz or more, so `burn(ms)` gives a sample for each 10 ms or better.
const PRELUDE = `
  const { spawn, spawnSync } = require('node:child_process');
  const fs = require('node:fs');
  const { Worker } = require('node:worker_threads');
  const { repeatFor } = require('./cpu-time.js');

  function spin() {
    let hash = 1;
    for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
    return hash;
  }
  function burn(ms) {
    repeatFor(ms, spin);
  }
  const countTimers = () => fs.readFileSync('/proc/self/timers', 'utf8').split('ID:').length - 1;
`;

const noTimerList = !fs.existsSync('/proc/self/timers') && 'this kernel does not list timers';

const BEHAVIOURS = {
  'sleeps for their full length': `
    const cell = new Int32Array(new SharedArrayBuffer(4));
    for (let i = 0; i < 40; i++) {
      burn(3);
      const start = performance.now();
      console.log(Atomics.wait(cell, 0, 0, 3), performance.now() - start > 2.5);
    }
    setTimeout(() => console.log('woken'), 20);`,

  'blocking reads': `
    spawnSync('mkfifo', ['pipe']);
    spawn('sh', ['-c', 'for i in $(seq 20); do echo $((i % 10)); sleep 0.02; done > pipe']);
    const pipe = fs.openSync('pipe', 'r');
    fs.unlinkSync('pipe');
    for (const line = Buffer.alloc(2); fs.readSync(pipe, line); burn(5)) console.log(line[0]);`,

  'child processes, which inherit no descriptor, timer or signal state': `
    burn(100);
    const shell = 'ls /proc/self/fd; grep -E "^Sig(Blk|Ign|Cgt)" /proc/self/status; exit 3';
    for (const argv of [['sh', '-c', shell], [process.execPath, '-p', '6 * 7']]) {
      const { status, stdout } = spawnSync(argv[0], argv.slice(1), { encoding: 'utf8' });
      console.log(status, stdout);
    }
    process.exitCode = 7;`,

  'workers that end, throw and are terminated': `
    const { once } = require('node:events');
    const start = (code) => new Worker(code, { eval: true });
    (async () => {
      console.log(await once(start('process.exit(5)'), 'exit'));
      console.log((await once(start('throw new Error("no")'), 'error'))[0].message);
      const busy = start('require("node:worker_threads").parentPort.postMessage(1); for (;;);');
      await once(busy, 'message');
      burn(50);
      console.log(await busy.terminate());
    })();`,

  'signal handlers': `
    const signals = ['SIGUSR2', 'SIGALRM', 'SIGPROF', 'SIGVTALRM', 'SIGINT'];
    const alive = setInterval(() => {}, 1000);
    function next(name) {
      console.log(name);
      burn(20);
      if (signals.length) process.kill(process.pid, signals.pop());
      else clearInterval(alive);
    }
    for (const name of signals) process.on(name, next);
    next('start');`,

  'stack overflows': `
    const dive = () => dive() + 1;
    let caught;
    repeatFor(150, () => {
      try { dive(); } catch (error) { caught = error.name; }
    });
    console.log(caught);`,
};

/** A scratch folder with `source` as its `program`. */
function withProgram(source, options) {
  const scratch = new Scratch(options);

  scratch.copy(workload('cpu-time.js'));
  return Object.assign(scratch, { program: scratch.write('program.js', PRELUDE + source) });
}

/** Asserts that `argv` prints and ends the same when it is sampled. Returns that recording. */
function assertUnchanged(scratch, argv) {
  const outcome = ({ status, stdout, stderr }) => ({ status, stdout, stderr });
  const alone = scratch.run(argv);
  const sampled = scratch.run(recordCommand(scratch, TIMER, argv));

  assert.notEqual(alone.stdout, '', alone.stderr);
  assert.deepEqual(outcome(sampled), outcome(alone));

  const recording = new Recording(scratch, sampled);
  assert.ok(recording.json.samples > 0, 'the program was not sampled');
  return recording;
}

function assertSampled(json, name, least = 5) {
  assertEnough(totalOf(json, name), least, name);
}

const launcher = shared(() => {
  const scratch = new Scratch();

  scratch.check(['cc', '-o', 'refuse-syscall', workload('refuse-syscall.c')]);
  return scratch.file('refuse-syscall');
});

function recordProgram(node, source, options = []) {
  const scratch = withProgram(source);
  return ownRecord([node.path, scratch.program], { scratch, options: [...TIMER, ...options] });
}

describeEachNode('the timer sampler', (node) => {
  for (const [subject, source] of Object.entries(BEHAVIOURS)) {
    it(`does not disturb ${subject}`, () => {
      const scratch = withProgram(source);
      assertUnchanged(scratch, [node.path, scratch.program]);
    });
  }

  measure('shares a process with --cpu-prof', () => {
    const scratch = withProgram('burn(400); console.log("done")');
    const flags = ['--cpu-prof', '--cpu-prof-name=v8.cpuprofile'];
    const { json } = assertUnchanged(scratch, [node.path, ...flags, scratch.program]);
    const { samples } = JSON.parse(fs.readFileSync(scratch.file('v8.cpuprofile'), 'utf8'));

    assertSampled(json, 'burn', 20);
    assertEnough(samples.length, 40, 'V8');
  });

  const noExecve = node.major < 22 && 'this Node has no process.execve()';

  measure('names the code on both sides of an exec', { skip: noExecve }, () => {
    const scratch = withProgram(`
      function beforeExec() { burn(200); }
      function afterExec() { burn(200); }
      if (process.argv[2]) {
        afterExec();
        process.execve('/bin/sh', ['sh', '-c', 'echo last; exit 4'], process.env);
      } else {
        beforeExec();
        process.execve(process.execPath, ['node', __filename, 'again'], process.env);
      }`);
    const { json } = assertUnchanged(scratch, [node.path, scratch.program]);

    assertSampled(json, 'beforeExec');
    assertSampled(json, 'afterExec');
    assertAtMost(json.quality.unresolved, 0.05, json.samples, 'unresolved');
  });

  measure('follows workers and children of a shell', () => {
    const scratch = new Scratch();
    const argv = ['sh', '-c', '"$@"; true', 'sh', node.path, copyWorkload(scratch, 'family.js')];
    const { json, output } = ownRecord(argv, { scratch, options: TIMER });
    const pids = new Set(json.threads.map(({ pid }) => pid));

    for (const name of ['inMain', 'inWorker', 'inChild']) assertSampled(json, name, 3);
    assert.deepEqual(pids, new Set(Object.values(JSON.parse(output.stdout))));
    assert.ok(json.threads.every(({ name }) => name));
  });

  measure('weighs samples by the CPU time of all threads', (t) => {
    const { json, output } = recordProgram(
      node,
      `const { pbkdf2 } = require('node:crypto');
      const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
      const hash = () => cpuMs() < 1000 && pbkdf2('a', 'b', 1e5, 32, 'sha256', hash);
      burn(500);
      hash();
      process.on('exit', () => console.log(cpuMs()));`,
    );
    const [sampled, used] = [json.weight / 1e6, Number(output.stdout)];

    t.diagnostic(`${sampled.toFixed(0)} ms sampled of ${used.toFixed(0)} ms`);
    assertAtLeast(sampled, 0.85, used, 'milliseconds');
    assertAtMost(sampled, 1.1, used, 'milliseconds');
    assert.equal(json.quality.lost, 0);
  });

  it('deletes the timers of threads that end', { skip: noTimerList }, () => {
    const { output } = recordProgram(
      node,
      `const counts = [];
      (function next() {
        counts.push(countTimers());
        if (counts.length > 5) console.log(JSON.stringify(counts.slice(1)));
        else new Worker('', { eval: true }).on('exit', next);
      })();`,
    );
    const counts = JSON.parse(output.stdout);

    assert.ok(counts[0] > 1);
    assert.equal(counts.at(-1), counts[0]);
  });
});

const [node] = nodes;

measure('names the code of processes that end at once', () => {
  const argv = ['sh', '-c', 'for i in $(seq 10); do "$0" -e 0; done', node.path];
  const { json } = ownRecord(argv, { options: TIMER });

  assert.match(json.engine, /V8/);
  assertAtMost(json.quality.unresolved, 0.05, json.samples, 'unresolved');
});

measure('names the code of a process that is killed', () => {
  const scratch = withProgram('burn(200); process.kill(process.pid, "SIGKILL")');
  const argv = ['sh', '-c', '"$@"; echo $?', 'sh', node.path, scratch.program];

  assertSampled(assertUnchanged(scratch, argv).json, 'burn');
});

it('lets its signal end the program when another process sends it', () => {
  const scratch = withProgram(`burn(100); process.kill(process.pid, ${AGENT_SIGNAL}); burn(500)`);
  const argv = ['sh', '-c', '"$@"; echo $?', 'sh', node.path, scratch.program];

  assert.equal(assertUnchanged(scratch, argv).output.stdout, `${128 + AGENT_SIGNAL}\n`);
});

measure('names code that was compiled during a delay', () => {
  const { json, output } = recordProgram(
    node,
    `function early() { burn(100); }
    function late() { burn(200); }
    early();
    console.log(process.uptime());
    setTimeout(late, 1200);`,
    ['-D', '1000'],
  );

  assertSampled(json, 'late');
  if (Number(output.stdout) < 0.5) assert.equal(totalOf(json, 'early'), 0);
});

for (const ordinaryUser of [false, true]) {
  const skip = whyCannotRecord(node, { sampler: 'timer', ordinaryUser });
  const who = ordinaryUser ? 'an ordinary user' : 'this user';

  measure(`takes over when seccomp refuses perf events to ${who}`, { skip }, () => {
    const scratch = withProgram('burn(300); console.log("done")', { ordinaryUser });
    const command = recordCommand(scratch, [], [node.path, scratch.program]);
    const output = scratch.check([scratch.copy(launcher()), PERF_EVENT_OPEN, ...command]);
    const { json } = new Recording(scratch, output);

    assert.equal(output.stdout, 'done\n');
    assert.match(output.stderr, /perf events.*timer/);
    assert.equal(json.sampler, 'timer');
    assertSampled(json, 'burn', 15);
  });
}

it('runs the program and says why, if timers are refused too', () => {
  const scratch = withProgram('burn(50); console.log("done")');
  const command = recordCommand(scratch, TIMER, [node.path, scratch.program]);
  const { stdout, stderr } = scratch.check([launcher(), TIMER_CREATE, ...command]);

  assert.equal(stdout, 'done\n');
  assert.match(stderr, /could not get a CPU timer: Operation not permitted/);
});

it('refuses a limit on the size of files that leaves no room for the ring', () => {
  const scratch = new Scratch();
  const command = recordCommand(scratch, TIMER, [node.path, '-p', '1']);
  const { signal, stdout, stderr } = scratch.run(['prlimit', '--fsize=10000000', ...command]);

  assert.deepEqual({ signal, stdout }, { signal: null, stdout: '' });
  assert.match(stderr, /shared memory.*ulimit -f/);
});

it('ignores a ring that is not there', { skip: noTimerList }, () => {
  const scratch = withProgram('console.log(countTimers())');
  const argv = scratch.withAgent([node.path, scratch.program]);

  for (const address of ['', 'nonsense', '1:', '1:missing', `1:${scratch.program}`]) {
    const { stdout, stderr } = scratch.check(argv, { env: { PERFJS_SAMPLE_RING: address } });
    assert.deepEqual({ stdout, stderr }, { stdout: '0\n', stderr: '' });
  }
});

it('ignores a ring with another token', { skip: noTimerList }, () => {
  const scratch = withProgram('console.log(countTimers())');
  const script = 'PERFJS_SAMPLE_RING=0:${PERFJS_SAMPLE_RING#*:} "$@"';
  const argv = ['sh', '-c', script, 'sh', node.path, scratch.program];

  assert.equal(ownRecord(argv, { scratch, options: TIMER }).output.stdout, '0\n');
});

it('stops its timers when the recorder is killed', { skip: noTimerList }, async () => {
  const scratch = withProgram(`
    const before = countTimers();
    console.log(before);
    for (let i = 0; i < 200 && countTimers() >= before; i++) burn(50);
    console.log(countTimers());`);
  const command = recordCommand(scratch, TIMER, [node.path, scratch.program]);
  const { child, nextLine } = converse(scratch, command);

  const before = Number(await nextLine());
  child.kill('SIGKILL');
  assert.ok(Number(await nextLine()) < before);
});

measure('counts the samples that a stopped recorder has no room for', () => {
  // The kernel's tick decides how long the ring takes to fill.
  const { intervalUs } = recordProgram(node, 'burn(200)').json;
  const scratch = withProgram(`
    process.kill(process.ppid, 'SIGSTOP');
    burn(${(1.25 * RING_SLOTS * intervalUs) / 1000});
    process.kill(process.ppid, 'SIGCONT');`);
  const { json } = ownRecord([node.path, scratch.program], { scratch, options: TIMER });

  assertEnough(json.quality.lost, 1, 'lost');
  assertSampled(json, 'burn', 400);
});
