// Deno, from $PERFJS_TEST_DENO or PATH, under each way to record.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import { loadInDevTools } from './lib/devtools.mjs';
import {
  Scratch,
  assertAtLeast,
  assertAtMost,
  assertEnough,
  assertMeasured,
  functionRow,
  lineOf,
  measure,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const deno = process.env.PERFJS_TEST_DENO || 'deno';
const env = { DENO_NO_UPDATE_CHECK: '1', DENO_V8_FLAGS: undefined, DENO_DIR: undefined };

const noDeno =
  new Scratch().run(['env', deno, '--version']).status !== 0 &&
  'no Deno: set PERFJS_TEST_DENO or put it on PATH';
const skip = noDeno || whyNoPerf();

const run = (...args) => [deno, 'run', '-A', '--no-config', '--no-lock', ...args];
const filesOfV8 = (scratch) =>
  fs.readdirSync(scratch.path).filter((name) => /v8\.log$|^jit-/.test(name));

describe('the TypeScript compiler under Deno', { skip }, () => {
  const make = () => ownRecord(run('--unstable-detect-cjs', workload('typescript.js')), { env });
  const recording = shared(make);

  measure('has every tier, and under 1% unknown', () => {
    const { tiers, samples } = recording().json;

    for (const tier of ['Ignition', 'Sparkplug', 'Maglev', 'TurboFan', 'Builtin'])
      assertEnough(tiers[tier] ?? 0, 1, tier);
    assertAtMost(tiers.Unknown ?? 0, 0.01, samples, 'Unknown');
  });

  measure('has 99% of its stacks whole', (t) => {
    const reports = [recording().json, make().json];
    const samples = sum(reports, 'samples');
    const truncated = sum(reports.map(({ quality }) => quality.truncated));
    const callerLost = sum(reports.map(({ quality }) => quality.callerLost));

    t.diagnostic(`${samples} samples, ${truncated} truncated, ${callerLost} callerLost`);
    assertAtMost(truncated, 0.01, samples, 'truncated');
    assertAtMost(callerLost, 0.025, samples, 'callerLost');
  });

  measure('places each function where the source declares it', () => {
    const rows = recording().json.functions.filter((row) => row.url.endsWith('lib/typescript.js'));
    const source = fs.readFileSync(new URL(rows[0].url), 'utf8').split('\n');
    const agreed = rows.filter(({ name, line, column }) =>
      source[line - 1]?.slice(0, column).endsWith(`function ${name}(`),
    );

    assertMeasured(rows.length > 200, `only ${rows.length} functions`);
    assertAtLeast(agreed.length, 0.6, rows.length, 'rows at their declaration');
  });

  it('names builtins and bytecode handlers, and says why it cannot name the collector', () => {
    const { native, warnings } = recording().json;

    assert.ok(native.some((row) => row.name.includes('LoadIC') && row.tier === 'Builtin'));
    assert.ok(native.some((row) => row.name.startsWith('BytecodeHandler:')));
    assert.match(warnings.join('\n'), /this Deno has no symbols/);
  });

  it('gives a .cpuprofile that DevTools loads', async () => {
    recording().report('-o', 'app.cpuprofile');
    const { panel } = await loadInDevTools(recording().scratch.file('app.cpuprofile'));

    assert.ok(panel.get('transpileModule') > 0);
  });
});

const family = workload('deno-family.mjs');

for (const [title, whyNot, make] of [
  ['LD_PRELOAD and perf record', skip, () => record(run(family), { env })],
  [
    'the timer sampler',
    noDeno,
    () => ownRecord(run(family), { env, options: ['--sampler=timer'] }),
  ],
]) {
  describe(`Deno with ${title}`, { skip: whyNot }, () => {
    const recording = shared(make);

    measure('names the code of the main thread, a worker and a child process', () => {
      const { json } = recording();

      for (const name of ['inMain', 'inWorker', 'inChild']) {
        const row = functionRow(json, name);

        assert.equal(row.line, lineOf(family, `function ${name}`));
        assertAtLeast(row.total, 0.03, json.samples, name);
      }
      assertAtMost(json.tiers.Unknown ?? 0, 0.01, json.samples, 'Unknown');
      assert.equal(json.threads.filter((row) => row.contextIndex !== null).length, 3);
      assert.deepEqual(filesOfV8(recording().scratch), []);
    });

    measure('finds the hot line', () => {
      const rows = recording().json.bytecodes.filter((row) => row.function === 'inMain');
      const hot = rows.filter((row) => row.line === lineOf(family, 'hot line'));

      assertAtLeast(sum(hot, 'samples'), 0.7, sum(rows, 'samples'), 'on the hot line');
    });

    it('names a regular expression by its literal', () => {
      const rows = recording().json.native.filter((row) => row.tier === 'RegExp');

      assert.equal(rows[0].name, String.raw`RegExp: /(a+b)+c\d/i`);
    });
  });
}

describe('a Deno program with and without the agent', { skip: noDeno }, () => {
  const PROGRAM = `
    const printenv = new Deno.Command('printenv', { args: ['DENO_V8_FLAGS'] }).outputSync();

    console.log(Deno.env.get('DENO_V8_FLAGS'), printenv.stdout, typeof gc, typeof WebAssembly);
    console.error('to stderr');
    Deno.exit(7);`;

  function runOnce({ args = [], flags }, withAgent) {
    const scratch = new Scratch();
    const argv = run(...args, scratch.write('main.js', PROGRAM));

    scratch.write('.env', 'DENO_V8_FLAGS=--expose-gc\n');
    const { status, stdout, stderr } = scratch.run(withAgent ? scratch.withAgent(argv) : argv, {
      env: { ...env, DENO_V8_FLAGS: flags },
    });

    const files = filesOfV8(scratch).map((name) => name.replace(/0x\w+|\d\d+/g, 'N'));
    return { seen: { status, stdout, stderr, files }, isLogged: fs.existsSync(scratch.logFolder) };
  }

  for (const [title, setup, isLogged] of [
    ['no flags', {}, true],
    ['flags in the variable', { flags: '--expose-gc' }, true],
    ['flags in an environment file', { args: ['--env-file'] }, true],
    ['no JIT', { args: ['--v8-flags=--jitless'] }, true],
    ["V8's own log", { args: ['--v8-flags=--expose-gc,--log_code'] }, true],
    ['a place for a log that is off', { args: ['--v8-flags=--logfile=-'] }, false],
    ["V8's own jitdump", { flags: '--perf-prof' }, false],
  ]) {
    it(`has the same output, status and files with ${title}`, () => {
      const plain = runOnce(setup, false);
      const profiled = runOnce(setup, true);

      assert.equal(plain.seen.status, 7);
      assert.deepEqual(profiled.seen, plain.seen);
      assert.equal(profiled.isLogged, isLogged);
    });
  }
});

it("hides the agent's flags from a compiled Deno program", () => {
  const scratch = new Scratch();

  scratch.check(['cc', '-rdynamic', '-o', 'compiled', workload('compiled-deno.c')]);
  assert.equal(scratch.check(scratch.withAgent(['./compiled']), { env }).stdout, 'not set\n');
});
