// JavaScriptCore, under each Bun in $PERFJS_TEST_BUNS (colon-separated) and the jsc on PATH.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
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
import { ownRecord, percent } from './lib/record.mjs';

const { resolve } = createRequire(import.meta.url);
const COMPILER = resolve('typescript');

function bun(path) {
  const version = spawnSync(path, ['--version'], { encoding: 'utf8' }).stdout?.trim();

  return {
    title: `Bun ${version ?? ''}`,
    path,
    isBun: true,
    prefix: 'BUN_JSC_',
    missing: !version && `PERFJS_TEST_BUNS names no Bun that runs`,
    // Its own frames, below all JavaScript, are larger than the kernel's copy of a stack.
    hasHugeFrames: version?.startsWith('1.3.'),
  };
}

const engines = [
  ...(process.env.PERFJS_TEST_BUNS ?? '').split(':').map((path) => bun(path || 'no-bun')),
  {
    title: 'jsc',
    path: 'jsc',
    prefix: 'JSC_',
    missing: spawnSync('jsc', ['-e', '0']).status !== 0 && 'jsc is not on PATH',
  },
];

/** The percentages in the engine's "Tier breakdown". */
function engineShares(text) {
  const share = (tier) => Number(text.match(new RegExp(`^${tier}: +\\d+ +\\(([\\d.]+)%`, 'm'))[1]);

  return { low: share('LLInt') + share('Baseline'), DFG: share('DFG'), FTL: share('FTL') };
}

function assertSharesAgree(actual, expected) {
  const scale = (shares, tier) => (100 * shares[tier]) / sum(Object.values(shares));

  for (const tier of Object.keys(expected)) {
    const [ours, theirs] = [scale(actual, tier), scale(expected, tier)];

    assertMeasured(theirs > 10, `the engine saw only ${theirs}% in ${tier}`);
    assertMeasured(
      Math.abs(ours - theirs) <= 5,
      `${tier}: ${ours}%, and the engine says ${theirs}%`,
    );
  }
}

for (const engine of engines) {
  describe(`JavaScriptCore in ${engine.title}`, { skip: engine.missing }, () => {
    const skip = whyNoPerf();
    const option = (name, value) => ({ [engine.prefix + name]: String(value) });
    const hotProgram = workload('jsc/hot-bytecode.js');

    const compilation = shared(() =>
      ownRecord([
        engine.path,
        workload('jsc/typescript.js'),
        ...(engine.isBun ? [] : ['--']),
        COMPILER,
        resolve('lodash/lodash.js'),
      ]),
    );

    measure('names the tiers and functions of the TypeScript compiler', { skip }, () => {
      const { json } = compilation();
      const scan = json.functions.find((row) => row.name === 'scan');

      for (const tier of ['LLInt', 'Baseline', 'DFG']) assertEnough(json.tiers[tier] ?? 0, 1, tier);
      assertAtMost(json.tiers.Unknown ?? 0, 0.01, json.samples, 'Unknown');
      assert.equal(scan.url, COMPILER);
      if (!engine.isBun) assert.equal(scan.line, lineOf(COMPILER, 'function scan() {'));
    });

    measure('has whole stacks', { skip: skip || (engine.hasHugeFrames && 'too deep') }, (test) => {
      const { quality, samples } = compilation().json;

      assertAtMost(quality.truncated, 0.01, samples, 'truncated');
      assertAtMost(quality.callerLost, 0.03, samples, 'callerLost');
      test.diagnostic(`${percent(samples - quality.truncated, samples)} whole`);
    });

    it('writes a .cpuprofile that DevTools loads', { skip }, async () => {
      const { scratch } = compilation();

      compilation().report('--format', 'cpuprofile', '-o', 'out.cpuprofile');
      const files = fs.readdirSync(scratch.path).filter((name) => name.endsWith('.cpuprofile'));

      assert.ok(files.length > 0);
      for (const file of files) assert.ok(await loadInDevTools(scratch.file(file)));
      assert.ok(files.some((file) => fs.readFileSync(scratch.file(file)).includes('"scan"')));
    });

    measure("agrees with the engine's own profiler on the tiers", { skip }, () => {
      const argv = [engine.path, ...(engine.isBun ? [] : ['--sample']), workload('jsc/tiers.js')];
      const env = option('maximumOptimizationCandidateBytecodeCost', 300);
      const { json, output } = ownRecord(argv, { env });
      const { LLInt = 0, Baseline, DFG, FTL } = json.tiers;

      assertSharesAgree(
        { low: LLInt + Baseline, DFG, FTL },
        engineShares(output.stdout + output.stderr),
      );
    });

    const hotOffset = shared(() => {
      const env = { ...option('useJIT', 0), ...option('dumpGeneratedBytecodes', 1) };
      const { stderr } = new Scratch().check([engine.path, hotProgram], { env });

      return Number(stderr.match(/^remainders#[^]*?^\[ *(\d+)\] mod /m)[1]);
    });

    for (const sampler of ['kernel', 'timer']) {
      const options = { skip: sampler === 'kernel' && skip };

      measure(`names the hot bytecode with the JIT off and the ${sampler} sampler`, options, () => {
        const env = option('useJIT', 0);
        const recording = ownRecord([engine.path, hotProgram], {
          options: [`--sampler=${sampler}`],
          env,
        });
        const { json } = recording;

        const row = functionRow(json, 'remainders');
        const [hottest] = json.bytecodes;

        assert.equal(row.url, hotProgram);
        assert.deepEqual(
          [hottest.tier, hottest.opcode, hottest.offset],
          ['LLInt', 'mod', hotOffset()],
        );
        assertAtLeast(hottest.samples, 0.8, row.self, 'the remainder');
        assertAtLeast(row.self, 0.5, json.samples, 'remainders');
        assertAtLeast(functionRow(json, 'drive').total, 0.99, row.total, 'its caller');
      });
    }

    measure('names compiled functions under perf record', { skip }, () => {
      const { json } = record([engine.path, hotProgram]);

      assertAtMost(json.tiers.Unknown ?? 0, 0.01, json.samples, 'Unknown');
      assert.equal(functionRow(json, 'remainders').url, hotProgram);
      assert.ok(functionRow(json, 'drive').total > 0);
    });

    it("leaves the program's output, environment and exit status alone", () => {
      const scratch = new Scratch();
      const program = engine.isBun
        ? `const ours = (names) => names.filter((name) => !name || name.includes('JSC_'));
           const child = require('child_process').execFileSync('env', { encoding: 'utf8' });
           console.log(ours(Object.keys(process.env)), ours(child.trim().split('\\n')));
           console.error('f#abcdef:[0x1->0x2, NoneFunctionCall, 1]');
           Bun.spawnSync([process.execPath, '-p', '1 + 1'], {
             env: { ...process.env, LD_PRELOAD: '' },
             stdio: ['inherit', 'inherit', 'inherit'],
           });
           process.exit(7);`
        : `print('out'); printErr('f#abcdef:[0x1->0x2, NoneFunctionCall, 1]'); throw 'thrown';`;
      const argv = [engine.path, scratch.write('program.js', program)];

      for (const env of [{}, option('useJIT', 0), option('useJITDump', 0)]) {
        const [plain, watched] = [argv, scratch.withAgent(argv)].map((command) => {
          const { status, signal, stdout, stderr } = scratch.run(command, { env });
          return { status, signal, stdout, stderr };
        });

        assert.notEqual(plain.status, 0);
        assert.deepEqual(watched, plain);
      }
      assert.ok(fs.readdirSync(scratch.logFolder).some((name) => name.endsWith('.log')));
    });

    it("lets the user's own setting win, and says what that costs", { skip }, () => {
      const recording = record([engine.path, hotProgram], { env: option('useJITDump', 0) });

      assert.match(recording.report().stderr, /useJITDump or jitDumpDirectory is set/);
    });
  });
}
