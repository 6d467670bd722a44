// What libperfjs.so writes, read without perf-js.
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
} from './lib/agent-logs.mjs';
import {
  CHURN,
  COMPACT,
  NATIVES,
  checkInvariants,
  checkTables,
  codeOf,
  named,
  runTiers,
  runWithAgent,
  tiersProgram,
} from './lib/agent-runs.mjs';
import { Scratch, describeEachNode, record, shared, whyNoPerf } from './lib/harness.mjs';
import { printedBytecodes } from './lib/v8-oracles.mjs';

const WITH_UNLISTED_HANDLERS = [19, 21];

const lineEnds = ({ ends }) =>
  Array.from({ length: ends.length / 4 }, (_, i) => ends.readUInt32LE(4 * i));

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
    const { log, stdout } = runWithAgent(node, [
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
    const { log } = runWithAgent(node, [NATIVES, '--sparkplug', ...COMPACT, '-e', CHURN]);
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
    const { logs, log } = runWithAgent(node, [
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
