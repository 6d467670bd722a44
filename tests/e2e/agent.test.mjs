// What libperfjs.so writes, read without perf-js, and that the program never notices it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { it } from 'node:test';

import {
  KIND,
  disassemble,
  inlined,
  positions,
  readDump,
  readLogs,
  varints,
} from './agent-logs.mjs';
import { Scratch, describeEachNode, record, shared, whyNoPerf } from './lib/harness.mjs';
import { printedBytecodes } from './lib/v8-oracles.mjs';

const MARKER_INTERVAL = 100_000_000n;
const WITH_UNLISTED_HANDLERS = [19, 21];
const DEFAULT_FOLDER = `perfjs-${process.getuid()}`;
const NATIVES = '--allow-natives-syntax';
const COMPACT = ['--expose-gc', '--compact-on-every-full-gc'];

const tiersProgram = (node) => `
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

const CHURN = `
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
function run(node, args, { scratch = new Scratch(), env, prefix = [] } = {}) {
  const { stdout, stderr } = scratch.check(
    [...prefix, ...scratch.withAgent([node.path, ...args])],
    { env },
  );
  const logs = readLogs(scratch.logFolder);

  logs.forEach(checkInvariants);
  return { scratch, stdout, stderr, logs, log: logs[0] };
}

function runTiers(node, flags = [], options = {}) {
  const scratch = new Scratch();
  const args = [NATIVES, '--sparkplug', ...flags, scratch.write('a b.js', tiersProgram(node))];
  return { args, ...run(node, args, { scratch, ...options }) };
}

const named = (records, name) => records.filter((r) => new RegExp(`:\\W*${name} `).test(r.name));
const codeOf = (log, name, kind) => named(log.codes, name).find((code) => code.kind === kind);
const lineEnds = ({ ends }) =>
  Array.from({ length: ends.length / 4 }, (_, i) => ends.readUInt32LE(4 * i));
const mode = (file) => fs.statSync(file).mode & 0o777;

function checkInvariants(log) {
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
function checkTables(log) {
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

describeEachNode('what the agent logs', (node) => {
  const tiers = shared(() => runTiers(node));

  const binary = shared(() => {
    const findLibrary =
      'process.report.getReport().sharedObjects.find((f) => /libnode/.test(f)) ?? process.execPath';
    return new Scratch().check([node.path, '-p', findLibrary]).stdout.trim();
  });
  const isStripped = shared(
    () => !new Scratch().check(['readelf', '-S', binary()]).stdout.includes('.symtab'),
  );

  const isBuiltin = ({ name }) => /^(Builtin|BytecodeHandler):/.test(name);

  /** Builtins are logged only where no symbol table names them. */
  function checkBuiltins(log) {
    assert.equal(log.codes.some(isBuiltin), isStripped());
  }

  function checkOpcodesFromEvents(log) {
    if (WITH_UNLISTED_HANDLERS.includes(node.major)) {
      assert.deepEqual(log.opcodes, []);
      assert.match(log.notes.join(), /Opcodes are missing/);
    } else {
      assert.equal(log.opcodes[0].names, tiers().log.opcodes[0].names);
    }
  }

  it('has the bytecode and opcodes that V8 prints', () => {
    const { log, args } = tiers();
    const [leaf, ...again] = named(log.bytecodes, 'leaf');

    assert.deepEqual(disassemble(log, leaf), printedBytecodes(node, args, 'leaf'));
    assert.deepEqual(again, []);
  });

  it('has each tier with its tables', () => {
    const { log } = tiers();
    checkTables(log);

    for (const tier of [
      'Trampoline',
      'Sparkplug',
      'TurboFan',
      ...(node.hasMaglev ? ['Maglev'] : []),
    ])
      assert.equal(
        codeOf(log, 'outer', KIND[tier])?.bytecode,
        named(log.bytecodes, 'outer')[0].id,
        tier,
      );
    checkBuiltins(log);
  });

  it("has each trampoline where V8's own log has it", () => {
    const flags = [
      '--interpreted-frames-native-stack',
      '--perf-basic-prof',
      '--no-logfile-per-isolate',
    ];
    const { log } = runTiers(node, flags);
    const mapFile = `/tmp/perf-${log.pid}.map`;
    const map = fs.readFileSync(mapFile, 'utf8').replaceAll(/^0x/gm, '');
    fs.rmSync(mapFile);

    const { address, size, name } = codeOf(log, 'leaf', KIND.Trampoline);
    assert.ok(map.includes(`${address.toString(16)} ${size.toString(16)} ${name}`));
  });

  it('has inlined functions and their positions, also those from the snapshot', () => {
    const { log } = tiers();
    const code = codeOf(log, 'outer', KIND.TurboFan);
    const functions = inlined(log, code);
    const leaf = functions.indexOf(named(log.bytecodes, 'leaf')[0]);
    const modulus = tiersProgram(node).indexOf('% b');

    assert.ok(
      positions(log, code.positions).some((p) => p.inlining === leaf && p.scriptOffset === modulus),
    );
    assert.ok(positions(log, functions[leaf].positions).some((p) => p.scriptOffset === modulus));
    assert.ok(functions.some(({ script }) => log.byId[script].name === 'node:path'));
  });

  it('has the names, offsets and line ends of scripts', () => {
    const names = [
      "'plain.js'",
      "'caf\\xe9 \\u65e5\\u{1F600}.js'",
      "['a long first half, ', 'and a \\u0434 second'].reduce((a, b) => a + b)",
      "'a name that is a slice of this one'.slice(2, 28)",
      "'x'.repeat(5000)",
    ];
    const { log, stdout } = run(node, [
      '-p',
      `JSON.stringify([${names}].map((filename) => require('vm').runInThisContext(
        '1;\\r\\n"\\u{1F600}";\\n2', { filename, lineOffset: 7, columnOffset: -3 }) && filename))`,
    ]);
    const scripts = log.scripts.filter(({ line, column }) => line === 7 && column === -3);

    assert.deepEqual(
      scripts.map(({ name }) => name),
      JSON.parse(stdout),
    );
    assert.deepEqual(lineEnds(scripts[0]), [3, 9, 11]);
    assert.equal(new Set(log.scripts.map(({ engineId }) => engineId)).size, log.scripts.length);
  });

  it('follows code and bytecode that the collector moves', () => {
    const { log } = run(node, [NATIVES, '--sparkplug', ...COMPACT, '-e', CHURN]);
    const dump = readDump(log);
    checkTables(log);

    const live = new Map();
    const moved = [];
    for (const entry of log.records) {
      const object = entry.list === 'moves' ? live.get(entry.from) : entry;
      if (entry.list === 'moves' && object) {
        assert.equal(entry.size, object.size ?? object.bytes.length);
        live.delete(entry.from);
        moved.push(`${object.id} ${entry.to}`);
      }
      live.set(entry.to ?? entry.address, object);
    }

    assert.ok(dump.moves.length > 0);
    for (const { index, to } of dump.moves) assert.ok(moved.includes(`${index} ${to}`));
    assert.deepEqual(
      dump.loads.map(({ index, address, end, size }) => [index, address, end - size]),
      log.codes.map(({ id, address, dumpOffset }) => [id, address, dumpOffset]),
    );
    assert.ok(
      log.collections.filter(({ major, start, time }) => major && start < time).length >= 2,
    );
  });

  it('has workers, each with its own scripts, and children', () => {
    const { logs, log } = run(node, [
      '-e',
      `const { Worker } = require('worker_threads');
      const start = (then) => new Worker('(function inWorker() {})()', { eval: true }).on('exit', then);
      start(() => {});
      start(() => start(() => require('child_process').execSync('"$0" -e 0'.replace('$0', process.execPath))));`,
    ]);
    checkTables(log);

    const isolates = named(log.bytecodes, 'inWorker').map(({ script }) => log.byId[script].isolate);
    assert.deepEqual(new Set(isolates), new Set([1, 2, 3]));
    assert.equal(log.isolates[0].tid, log.pid);
    assert.equal(logs.length, 2);
  });

  it('lists earlier code, and makes no trampolines, under perf-js record', () => {
    const { log } = runTiers(node, [], { env: { PERFJS_MODE: 'record' } });
    checkTables(log);

    assert.ok(named(log.bytecodes, 'prepareMainThreadExecution').length > 0);
    assert.ok(inlined(log, codeOf(log, 'outer', KIND.TurboFan)).every(({ name }) => name));
    assert.ok(log.codes.every(({ kind }) => kind !== KIND.Trampoline));
    checkBuiltins(log);
  });

  it('falls back to the public API, and says so', () => {
    const { log } = runTiers(node, [], { env: { PERFJS_V8_TABLES: '0' } });

    assert.match(log.notes[0], /missing, because PERFJS_V8_TABLES is 0/);
    assert.deepEqual(
      named(log.bytecodes, 'leaf')[0].bytes,
      named(tiers().log.bytecodes, 'leaf')[0].bytes,
    );
    checkOpcodesFromEvents(log);
    assert.ok(named(log.codes, 'outer').length >= 2);
    assert.ok(log.codes.every(({ kind }) => kind === KIND.Other));
    checkBuiltins(log);
    assert.deepEqual(log.scripts, []);
  });

  it('names the builtins of a stripped binary', () => {
    const scratch = new Scratch();
    const stripped = scratch.file(path.basename(binary()));
    scratch.check(['strip', '-o', stripped, binary()]);

    const libraries = { LD_LIBRARY_PATH: path.dirname(binary()) };
    const command = node.shared
      ? ['env', `LD_PRELOAD=${scratch.agent}:${stripped}`, node.path]
      : scratch.withAgent([stripped]);
    scratch.check([...command, '-e', '0'], { env: libraries });
    fs.rmSync(stripped);

    const [log] = readLogs(scratch.logFolder);
    checkOpcodesFromEvents(log);
    assert.ok(log.codes.some(({ name }) => name === 'Builtin:InterpreterEntryTrampoline'));
  });

  it('is accepted by perf inject', { skip: whyNoPerf() }, (t) => {
    // Older perf takes any file under /tmp/perf-* for a perf map, and scratch folders are there.
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'perfjs-test-'));
    t.after(() => fs.rmSync(folder, { recursive: true }));

    const program = `function spin() { let s = 0; for (let i = 0; i < 1e6; i++) s += i % 7; return s; }
      while (process.cpuUsage().user < 300e3) spin();`;
    const { scratch } = record([node.path, '-e', program], {
      perf: ['-k', 'mono'],
      env: { PERFJS_DIR: folder },
    });

    scratch.check(['perf', 'inject', '--jit', '-i', 'perf.data', '-o', 'jit.data']);
    assert.match(
      scratch.check(['perf', 'script', '-i', 'jit.data', '-F', 'ip,sym']).stdout,
      /[*+]'?spin /,
    );
  });

  it('is whole after SIGKILL, and keeps its latest marker mapped', async () => {
    const scratch = new Scratch();
    const program = `const write = require('fs').writeSync; write(1, '');
      (function last() { write(1, 'ready'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); })()`;
    const child = scratch.start(scratch.withAgent([node.path, '-e', program]));

    await once(child.stdout, 'data');
    const maps = fs.readFileSync(`/proc/${child.pid}/maps`, 'utf8');
    child.kill('SIGKILL');
    await once(child, 'exit');

    const [log] = readLogs(scratch.logFolder);
    const markers = [...maps.matchAll(/r-xp (\w+) .*memfd:perfjs:(\w+):(.*) \(deleted\)/g)];
    checkInvariants(log);

    assert.ok(named(log.bytecodes, 'last').length > 0);
    assert.equal(readDump(log).loads.length, log.codes.length);
    assert.deepEqual(
      markers.map(([, offset, id, folder]) => [
        BigInt(`0x${offset}`) >> 12n,
        BigInt(`0x${id}`),
        folder,
      ]),
      [[log.markers.at(-1).time % 2n ** 50n, log.id, scratch.logFolder]],
    );
  });
});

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
    const { stdout, log } = run(node, [...args, 'plain.bin', 'agent.bin'], { scratch });

    assert.match(expected, /^false 42 /);
    assert.equal(stdout, expected);
    assert.equal(scratch.check([node.path, ...args, 'agent.bin', 'unused.bin']).stdout, expected);
    assert.match(codeOf(log, 'cached', KIND.Trampoline).name, /:3(:17)?$/);
    checkTables(log);
  });

  it('runs with --jitless', () => {
    const { log, stdout } = run(node, ['--jitless', '-p', '(function answer() { return 42; })()']);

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
    const { log, stdout } = run(node, [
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

    assert.match(run(node, build, { scratch }).log.notes.join(), /builds a snapshot/);
    assert.equal(scratch.check([node.path, ...blob]).stdout, '42\n');
    assert.equal(run(node, blob, { scratch }).stdout, '42\n');
  });

  it('goes on when the log reaches a limit', () => {
    const LIMIT = 102400;
    const args = [NATIVES, '--sparkplug', ...COMPACT, '-e', CHURN];

    for (const options of [
      { env: { PERFJS_MAX_SIZE: '100K' } },
      { prefix: ['prlimit', `--fsize=${LIMIT}`] },
    ]) {
      const { log, stdout } = run(node, args, options);

      assert.equal(stdout, '111750\n');
      assert.equal(log.stopErrno, os.constants.errno.EFBIG);
      assert.ok(log.stopTime >= log.records.at(-1).time);
      assert.ok(fs.statSync(log.file).size <= LIMIT && fs.statSync(log.dumpFile).size <= LIMIT);
    }
  });

  it('keeps files that it opens under the numbers of the logs', () => {
    const { log, scratch } = run(node, [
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

describeEachNode("the agent's folder", (node) => {
  const defaultFolder = (scratch) => scratch.file(DEFAULT_FOLDER);
  const runWithDefault = (scratch) =>
    scratch.check(scratch.withAgent([node.path, '-p', '42']), {
      env: { PERFJS_DIR: undefined, TMPDIR: scratch.path },
    });

  it('is private by default, and has no spare bytes after a normal exit', () => {
    const scratch = new Scratch();
    runWithDefault(scratch);

    const [log] = readLogs(defaultFolder(scratch));
    assert.deepEqual(
      [defaultFolder(scratch), log.file, log.dumpFile].map(mode),
      [0o700, 0o600, 0o600],
    );
    assert.deepEqual([log.tail, readDump(log).tail], [8, 8]);
  });

  it('is not used if it is a symbolic link', () => {
    const scratch = new Scratch();
    fs.mkdirSync(scratch.file('elsewhere'));
    fs.symlinkSync('elsewhere', defaultFolder(scratch));

    const { stdout, stderr } = runWithDefault(scratch);
    assert.deepEqual([stdout, stderr, fs.readdirSync(scratch.file('elsewhere'))], ['42\n', '', []]);
  });

  it("is created if it is named, and keeps another process's jitdump", () => {
    const scratch = new Scratch();
    const env = { PERFJS_DIR: 'new/é folder' };
    scratch.check(scratch.withAgent([node.path, '-e', '0']), { env });

    const takeName = 'echo old > "$PERFJS_DIR/jit-$$.dump"; exec "$0" -e 0';
    scratch.check(scratch.withAgent(['sh', '-c', takeName, node.path]), { env });

    const folder = scratch.file(env.PERFJS_DIR);
    const [, log] = readLogs(folder);
    const name = `jit-${log.pid}.dump`;
    assert.equal(log.dumpFile, path.join(folder, log.id.toString(16).padStart(16, '0'), name));
    assert.equal(readDump(log).loads.length, log.codes.length);
    assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), 'old\n');
  });
});

it('does nothing in a process without V8', () => {
  const scratch = new Scratch();

  assert.match(scratch.check(scratch.withAgent(['readlink', '/proc/self/exe'])).stdout, /^\//);
  assert.ok(!fs.existsSync(scratch.logFolder));
});
