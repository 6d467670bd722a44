// Whatever the program does and wherever it runs, the agent changes neither its output nor its
// exit status. $PERFJS_STRESS_RUNS sets how often the program with many workers is repeated.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { describe, it } from 'node:test';

import { readDump, readLogs } from './lib/agent-logs.mjs';
import { Scratch, describeEachNode, nodes, shared, workload } from './lib/harness.mjs';
import { ownRecord, totalOf } from './lib/record.mjs';

const RUNS = Number(process.env.PERFJS_STRESS_RUNS ?? 2);
const NOBODY = 65534;
const STATUS = 7;
const DEFAULT_FOLDER = `perfjs-${process.getuid()}`;

const SYSTEM_CALLS = {
  fallocate: 285,
  flock: 73,
  fstatfs: 138,
  ftruncate: 77,
  memfd_create: 319,
  mkdir: 83,
};

const PRELUDE = `
  const fs = require('fs');
  const print = (text) => fs.writeSync(1, text + '\\n');
  function compile(name, count) {
    let sum = 0;
    for (let i = 0; i < count; i++)
      sum += new Function('return function ' + name + '(x) { return x + ' + i + '; }')()(1);
    return sum;
  }
  function addon(action) {
    process.env.ADDON_ACTION = action;
    process.dlopen({ exports: {} }, process.env.ADDON);
  }
  process.exitCode = ${STATUS};
`;
const COMPILE = 'print(compile("plain", 2000))';
const COMPILED = '2001000\n';

const needsRoot = process.getuid() !== 0 && 'this needs root';
const noNamespaces =
  new Scratch().run(['sh', '-c', 'unshare -Urmpf mount -t tmpfs none .']).status !== 0 &&
  'namespaces are not allowed here';

function compiled(source, ...flags) {
  return shared(() => {
    const scratch = new Scratch();

    scratch.check(['cc', ...flags, '-o', 'built', workload(source)]);
    return scratch.file('built');
  });
}

const launcher = compiled('refuse-syscall.c');
const addon = compiled('process-addon.c', '-shared', '-fPIC');

const hasFunction = (log, name) => log.bytecodes.some((entry) => entry.name.includes(`${name} `));

/** Runs a program with the agent, and checks its output and status. Gives a reader of its logs. */
function run(node, program, expected, options = {}) {
  const { scratch = new Scratch(), flags = [], prefix = [], env } = options;
  const argv = [node.path, ...flags, scratch.write('program.js', PRELUDE + program)];
  const { stdout, stderr, status } = scratch.run([...prefix, ...scratch.withAgent(argv)], { env });

  assert.deepEqual({ stdout, stderr, status }, { stdout: expected, stderr: '', status: STATUS });
  return () => readLogs(scratch.logFolder);
}

describeEachNode('the agent under stress', (node) => {
  function runWorkers(count) {
    const scratch = new Scratch();
    const argv = [node.path, workload('many-workers.js'), String(count)];
    const { stdout, stderr } = scratch.check(scratch.withAgent(argv));
    const [log] = readLogs(scratch.logFolder);

    assert.deepEqual([stdout, stderr, log.notes, log.stopErrno], [`${count} ended\n`, '', [], 0]);
    assert.equal(readDump(log).loads.length, log.codes.length);
    fs.rmSync(scratch.logFolder, { recursive: true });
    return log;
  }

  const crowd = node === nodes[0] ? 64 : 16;

  it(`follows ${crowd} workers that start, compile and are terminated at once`, () => {
    const log = runWorkers(crowd);

    // A quarter may be terminated before they have an isolate.
    assert.ok(log.isolates.length > 0.75 * crowd);
    log.byId.forEach((entry, id) => assert.equal(entry?.id ?? 0, id));
    for (const isolate of log.isolates)
      assert.equal(log.records[log.records.indexOf(isolate) + 1].list, 'markers');
  });

  it(`ends normally in ${RUNS} runs with many workers`, () => {
    for (let i = 0; i < RUNS; i++) runWorkers(8);
  });

  it('leaves the log to the parent after a fork without exec', () => {
    const program = `addon('fork'); ${COMPILE}`;
    const env = { ADDON: addon() };
    const [log, ...others] = run(node, program, `child: 0\n${COMPILED}`, { env })();

    assert.deepEqual([hasFunction(log, 'plain'), log.stopErrno], [true, 0]);
    assert.deepEqual(others, []);
  });

  it('keeps both logs across an exec', (t) => {
    if (new Scratch().check([node.path, '-p', 'typeof process.execve']).stdout !== 'function\n')
      return t.skip('this Node has no process.execve()');

    const program = `print(compile(process.argv[2] ?? 'before', 1));
      if (!process.argv[2])
        process.execve(process.execPath, ['node', __filename, 'after'], process.env);`;
    const [first, second] = run(node, program, '1\n1\n', { flags: ['--no-warnings'] })();

    assert.equal(first.pid, second.pid);
    assert.ok(hasFunction(first, 'before') && hasFunction(second, 'after'));
    for (const log of [first, second]) assert.equal(readDump(log).loads.length, log.codes.length);
  });

  it('gives each process of a cluster its own log', () => {
    const program = `const cluster = require('cluster');
      if (cluster.isPrimary) {
        for (let i = 0; i < 3; i++) cluster.fork().on('exit', print);
      } else {
        compile('inWorker', 10);
        cluster.worker.disconnect();
        process.on('exit', () => (process.exitCode = 3));
      }`;
    const logs = run(node, program, '3\n3\n3\n')();

    assert.deepEqual(
      logs.map((log) => hasFunction(log, 'inWorker')),
      [false, true, true, true],
    );
  });

  it('follows flushing and compaction under the inspector, the profiler and coverage', () => {
    const program = `function again(x) { return x + 1; }
      for (let i = 0; i < 3; i++) {
        print(again(i) + compile('churn', 100));
        gc(); gc();
      }`;
    const expected = '5051\n5052\n5053\n';
    const flags = ['--expose-gc', '--stress-flush-code', '--compact-on-every-full-gc'];

    // V8 does not flush functions that have trampolines, which plain mode gives them.
    const [log] = run(node, program, expected, { flags, env: { PERFJS_MODE: 'record' } })();
    assert.ok(log.moves.length > 0);
    assert.ok(log.bytecodes.filter(({ name }) => name.includes('again ')).length > 1);

    const debug = `const session = new (require('inspector').Session)();
      session.connect();
      session.post('Debugger.enable');`;
    const [watched] = run(node, debug + program, expected, {
      flags: [...flags, '--cpu-prof'],
      env: { NODE_V8_COVERAGE: 'coverage' },
    })();
    assert.ok(hasFunction(watched, 'again'));
    assert.deepEqual([log.notes, watched.notes], [[], []]);
  });

  it('logs names of 4 KB and more, with any character', () => {
    const program = `const odd = 'odd\\0\\n\\r\\x1b%s%n"\\ud800\\u{1F600}';
      for (const name of [odd, 'x'.repeat(4096), '\\u65e5'.repeat(5000), odd.repeat(9000)]) {
        const source = '({ ' + JSON.stringify(name) + '() { return 1; } })';
        print(require('vm').runInThisContext(source, { filename: name })[name]());
      }`;
    const [log] = run(node, program, '1\n'.repeat(4), {
      flags: ['--always-sparkplug', '--sparkplug'],
    })();

    for (const part of ['%s%n"', 'x'.repeat(400), '\u65e5'.repeat(100)])
      assert.ok(log.codes.some(({ name }) => name.includes(part)));
    assert.ok(log.scripts.some(({ name }) => name === '\u65e5'.repeat(5000)));
    assert.equal(readDump(log).loads.length, log.codes.length);
  });
});

describe('the agent in a hostile place', () => {
  const [node] = nodes;

  /** Runs with a tmpfs as the folder, then `after` in the shell, then copies the folder out. */
  function runOnTmpfs(mountOptions, { before = ':', after = ':' } = {}) {
    const script = `mkdir small && mount -t tmpfs -o ${mountOptions} none small || exit
      ${before}; PERFJS_DIR=small "$@"; status=$?; ${after}; cp -r small logs; exit $status`;

    return run(node, COMPILE, COMPILED, {
      prefix: ['unshare', '-Urm', 'sh', '-c', script, 'sh'],
    })();
  }

  it('stops before the disk is full', { skip: noNamespaces }, () => {
    const [log] = runOnTmpfs('size=512k', { after: 'head -c 64k /dev/zero > small/own' });

    assert.equal(log.stopErrno, os.constants.errno.ENOSPC);
  });

  it('leaves nothing on a disk that was full', { skip: noNamespaces }, () => {
    assert.deepEqual(runOnTmpfs('size=64k', { before: 'head -c 64k /dev/zero > small/own' }), []);
  });

  it('logs to a folder that is mounted noexec', { skip: noNamespaces }, () => {
    const [log] = runOnTmpfs('noexec');

    assert.ok(hasFunction(log, 'plain'));
    assert.equal(readDump(log).loads.length, log.codes.length);
  });

  it('keeps the logs of two processes with one pid', { skip: noNamespaces }, () => {
    const options = { scratch: new Scratch(), prefix: ['unshare', '-Urpf'] };
    run(node, 'compile("first", 5)', '', options);
    const logs = run(node, 'compile("second", 50)', '', options)();

    assert.deepEqual([logs[0].pid, logs[1].pid], [1, 1]);
    for (const log of logs) assert.equal(readDump(log).loads.length, log.codes.length);
  });

  it('does without a folder that cannot be made or written', () => {
    const scratch = new Scratch({ ordinaryUser: true });
    fs.mkdirSync(scratch.logFolder, 0o555);

    for (const PERFJS_DIR of ['logs', 'logs/below', 'program.js', 'x'.repeat(5000)])
      run(node, COMPILE, COMPILED, { scratch, env: { PERFJS_DIR } });
    assert.deepEqual(fs.readdirSync(scratch.logFolder), []);
  });

  it('goes on when its folder is deleted', () => {
    run(node, `fs.rmSync('logs', { recursive: true }); ${COMPILE}`, COMPILED);
  });

  it("does not follow another user's symbolic link", { skip: needsRoot }, () => {
    const scratch = new Scratch();
    fs.mkdirSync(scratch.file('elsewhere'));
    fs.symlinkSync('elsewhere', scratch.logFolder);

    fs.lchownSync(scratch.logFolder, NOBODY, NOBODY);
    for (const PERFJS_DIR of ['logs', 'logs/'])
      assert.deepEqual(run(node, '', '', { scratch, env: { PERFJS_DIR } })(), []);

    fs.lchownSync(scratch.logFolder, 0, 0);
    assert.equal(run(node, '', '', { scratch })().length, 1);
  });

  it("does not use another user's default folder", { skip: needsRoot }, () => {
    const scratch = new Scratch();
    fs.mkdirSync(scratch.file(DEFAULT_FOLDER));
    fs.chownSync(scratch.file(DEFAULT_FOLDER), NOBODY, NOBODY);

    run(node, '', '', { scratch, env: { PERFJS_DIR: undefined, TMPDIR: scratch.path } });
    assert.deepEqual(fs.readdirSync(scratch.file(DEFAULT_FOLDER)), []);
  });

  it('logs on after setuid()', { skip: needsRoot }, () => {
    const [log] = run(node, `process.setuid(${NOBODY}); ${COMPILE}`, COMPILED)();

    assert.deepEqual([hasFunction(log, 'plain'), log.stopErrno], [true, 0]);
  });

  for (const [name, number] of Object.entries(SYSTEM_CALLS)) {
    it(`runs when ${name}() is refused`, () => {
      const logs = run(node, COMPILE, COMPILED, { prefix: [launcher(), String(number)] });

      if (name === 'fallocate') assert.deepEqual(logs(), []);
      else if (name !== 'mkdir') assert.ok(hasFunction(logs()[0], 'plain'));
      if (name === 'memfd_create') assert.match(logs()[0].notes.join(), /clock marker/);
    });
  }

  it('runs under limits on address space and file size', () => {
    const [log] = run(node, COMPILE, COMPILED, { prefix: ['prlimit', `--as=${2 ** 32}`] })();
    assert.ok(hasFunction(log, 'plain'));

    assert.deepEqual(run(node, COMPILE, COMPILED, { prefix: ['prlimit', '--fsize=0'] })(), []);
  });

  it('attaches to a renamed binary', () => {
    const scratch = new Scratch();
    const renamed = { path: scratch.file('my server') };
    fs.copyFileSync(node.path, renamed.path);

    const libraries = node.path.replace(/bin\/[^/]*$/, 'lib');
    const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH ?? libraries };
    const [log] = run(renamed, COMPILE, COMPILED, { scratch, env })();
    assert.deepEqual([hasFunction(log, 'plain'), log.notes], [true, []]);
  });

  it('keeps only the ends of its logs in memory', () => {
    const program = `compile('many', 40000);
      const maps = fs.readFileSync('/proc/self/smaps', 'utf8');
      const sizes = [...maps.matchAll(/\\.(?:log|dump)\\n[^]*?^Rss: +(\\d+)/gm)];
      print(sizes.length + ' ' + (sizes.reduce((sum, [, kb]) => sum + Number(kb), 0) < 2200));`;
    const [log] = run(node, program, '4 true\n')();

    assert.ok(fs.statSync(log.file).size > 10e6);
  });
});

describe("the default folder's cap", () => {
  const [node] = nodes;

  function setUp() {
    const scratch = new Scratch();
    const folder = (scratch.logFolder = scratch.file(DEFAULT_FOLDER));
    const env = { PERFJS_DIR: undefined, TMPDIR: scratch.path };

    return {
      scratch,
      env,
      folder,
      start: (more, prefix) => run(node, '', '', { scratch, prefix, env: { ...env, ...more } })(),
      makeScanDue: () => fs.utimesSync(`${folder}/pruned`, 0, 0),
    };
  }

  const ids = (logs) => logs.map(({ id }) => id);
  const sizeOf = (log) => (fs.statSync(log.file).blocks + fs.statSync(log.dumpFile).blocks) * 512;

  it('drops the oldest logs of dead processes, and no more than it must', async () => {
    const { scratch, env, start, makeScanDue } = setUp();
    const waits = 'console.log(); process.stdin.resume()';
    const alive = scratch.start(scratch.withAgent([node.path, '-e', waits]), { env });
    await once(alive.stdout, 'data');

    start();
    start();
    const [living, oldest, ...rest] = start();
    const cap = [living, ...rest].reduce((sum, log) => sum + sizeOf(log), sizeOf(oldest) >> 1);

    makeScanDue();
    const logs = start({ PERFJS_MAX_TOTAL_SIZE: String(cap) });
    alive.kill();

    assert.deepEqual(ids(logs.slice(0, -1)), ids([living, ...rest]));
    assert.ok(!fs.existsSync(oldest.dumpFile) && logs.every((log) => fs.existsSync(log.dumpFile)));
  });

  it('drops subfolders of reused pids, and no foreign file', { skip: noNamespaces }, () => {
    const { folder, start, makeScanDue } = setUp();
    start({}, ['unshare', '-pf', ...(needsRoot ? ['-c'] : [])]);
    start({}, ['unshare', '-pf', ...(needsRoot ? ['-c'] : [])]);
    fs.writeFileSync(`${folder}/notes`, 'mine');

    makeScanDue();
    assert.equal(start({ PERFJS_MAX_TOTAL_SIZE: '1' }).length, 1);
    assert.equal(fs.readdirSync(folder).length, 4);
    assert.equal(fs.readFileSync(`${folder}/notes`, 'utf8'), 'mine');
  });

  it('is not checked at every start, and never in a folder that was named', () => {
    const { folder, start, makeScanDue } = setUp();
    start();

    fs.utimesSync(`${folder}/pruned`, new Date(), new Date(Date.now() + 8000));
    assert.equal(start({ PERFJS_MAX_TOTAL_SIZE: '1' }).length, 2);

    makeScanDue();
    assert.equal(start({ PERFJS_MAX_TOTAL_SIZE: '1', PERFJS_DIR: folder }).length, 3);
  });
});

describe("a program that wants the timer sampler's signal", () => {
  function recordProgram(steps) {
    const program = `${PRELUDE}
      process.exitCode = 0;
      function burn() {
        require(${JSON.stringify(workload('cpu-time.js'))}).repeatFor(150, () => compile('f', 5));
      }
      function later() { burn(); }
      burn();
      ${steps}`;

    return ownRecord([nodes[0].path, '-e', program], {
      options: ['-q', '--sampler', 'timer'],
      env: { ADDON: addon() },
    });
  }

  it('is still sampled after resetting it, or taking it in a forked child', () => {
    const { output, json } = recordProgram("addon('reset'); addon('fork'); later();");

    assert.equal(output.stdout, 'child: 0\n');
    assert.ok(totalOf(json, 'later') > 0);
  });

  it('gets no tick in any thread after taking it', () => {
    const { output } = recordProgram(`
      const { Worker } = require('worker_threads');
      const spin = () => new Worker('for (;;);', { eval: true });
      const workers = [spin()];
      burn();
      addon('handle');
      workers.push(spin());
      burn();
      addon('raise');
      for (const worker of workers) worker.terminate();`);

    assert.equal(output.stdout, '0 extra signals\n');
    assert.match(output.stderr, /not sampled/);
  });
});
