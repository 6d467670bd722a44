// What comes from JavaScriptCore's diagnostic text, under each Bun in $PERFJS_TEST_BUNS and jsc.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import {
  Scratch,
  assertAtLeast,
  assertMeasured,
  measure,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const hosts = [
  ...(process.env.PERFJS_TEST_BUNS ?? '')
    .split(':')
    .filter(Boolean)
    .map((program) => ({ program, isBun: true, prefix: 'BUN_JSC_' })),
  { program: 'jsc', isBun: false, prefix: 'JSC_' },
];

const MODES = [
  { title: 'by default', env: {} },
  { title: 'with PERFJS_JIT_BYTECODES', env: { PERFJS_JIT_BYTECODES: '1' } },
];

const TIERS = [
  { tier: 'Baseline', options: { useDFGJIT: '0' }, rounds: 4000 },
  { tier: 'DFG', options: { useFTLJIT: '0' }, rounds: 4000 },
  { tier: 'FTL', options: {}, rounds: 4000 },
];

const outcome = ({ status, stdout, stderr }) => ({ status, stdout, stderr });

/** The samples for each 'function:tier:offset', most first. */
function ranking(rows) {
  const counts = new Map();

  for (const { key, samples } of rows) counts.set(key, (counts.get(key) ?? 0) + samples);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function enginesRanking({ stdout, stderr }) {
  const lines = (stdout + stderr).matchAll(/^ *(\d+) +'(\w+)#\w+:(\w+):bc#(\d+)/gm);

  return ranking([...lines].map((line) => ({ key: line.slice(2).join(':'), samples: +line[1] })));
}

function ourRanking({ bytecodes }) {
  return ranking(
    bytecodes.map((row) => ({ ...row, key: `${row.function}:${row.tier}:${row.offset}` })),
  );
}

/** From the engine's own listings: the opcode at each 'function:offset'. */
function listedOpcodes(text) {
  const opcodes = new Map();
  let name;

  for (const line of text.split('\n')) {
    const [, offset, opcode] = line.match(/^\[ *(\d+)\] \**(\w+)/) ?? [];

    name = line.match(/^(.*)#\w{6}:\[0x.* instructions \(/)?.[1] ?? name;
    if (opcode) opcodes.set(`${name}:${offset}`, opcode);
  }
  return opcodes;
}

for (const { program, isBun, prefix } of hosts) {
  const missing =
    new Scratch().run(['env', program, '-e', '1']).status !== 0 && `cannot run ${program}`;
  const skip = missing || whyNoPerf();

  const settings = (options) =>
    Object.fromEntries(Object.entries(options).map(([name, value]) => [prefix + name, value]));

  const divisions = (rounds) =>
    isBun
      ? [program, workload('jsc-hot-division.js'), `${rounds}`]
      : [program, '--sample', workload('jsc-hot-division.js'), '--', `${rounds}`];

  describe(`the output of ${program}`, { skip: missing }, () => {
    const restless = [program, workload('jsc-restless.js')];
    const plain = shared(() => new Scratch().check(restless));

    for (const { title, env } of MODES) {
      it(`is unchanged ${title}, and stays out of the log`, () => {
        const scratch = new Scratch();
        const result = scratch.run(scratch.withAgent(restless), { env });

        assert.match(plain().stderr, /SECRET-ERROR/);
        assert.deepEqual(outcome(result), outcome(plain()));

        const name = fs.readdirSync(scratch.logFolder).find((file) => file.endsWith('.log'));
        const log = fs.readFileSync(path.join(scratch.logFolder, name), 'latin1');

        assert.ok(log.includes('JSC-LLInt: work#'));
        assert.ok(!log.includes('SECRET'));
      });

      it(`keeps the dumps that the user asks for ${title}`, () => {
        const scratch = new Scratch();
        const script = scratch.write('a.js', 'function f(x) { return x + 1; }\nf(1);\n');
        const dumps = settings({ dumpGeneratedBytecodes: '1', reportBytecodeCompileTimes: '1' });
        const text = (argv) =>
          scratch
            .check(argv, { env: { ...env, ...dumps } })
            .stderr.replace(/0x[\da-f]+|\d[\d.e-]*/g, 'N');

        assert.match(text([program, script]), /^f#.* instructions \(/m);
        assert.equal(text(scratch.withAgent([program, script])), text([program, script]));
      });

      it(`keeps what other options print ${title}`, () => {
        const scratch = new Scratch();
        const dumps = settings({ dumpBytecodeAtDFGTime: '1', dumpDFGDisassembly: '1' });
        const { stderr } = scratch.check(scratch.withAgent(divisions(100)), {
          env: { ...env, ...dumps, ...settings({ useConcurrentJIT: '0' }) },
        });

        assert.match(stderr, /^spin#\w+:\[0x.*BaselineFunctionCall.* instructions \(/m);
        assert.match(stderr, /^Generated DFG JIT code for spin#/m);
        assert.doesNotMatch(stderr, /NoneFunctionCall.* instructions \(|Generated Baseline/);
      });
    }

    if (isBun) {
      it('keeps what a native addon prints', () => {
        const scratch = new Scratch();
        const addon = scratch.file('addon.so');
        const script = `require('bun:ffi').dlopen(${JSON.stringify(addon)}, { print_like_jsc: {} })
          .symbols.print_like_jsc()`;

        scratch.check(['cc', '-shared', '-fPIC', '-o', addon, workload('print-like-jsc.c')]);
        const { stderr } = scratch.check(scratch.withAgent([program, '-e', script]), MODES[1]);
        assert.equal(stderr, 'addon#AbCdEf:[None: 1 instructions (Jettisoning ');
      });
    } else {
      it('keeps the listings of jsc -d', () => {
        const scratch = new Scratch();
        const { stderr } = scratch.check(scratch.withAgent([program, '-d', '-e', '1']));

        assert.match(stderr, /^\[ +0\] enter/m);
      });
    }
  });

  describe(`bytecodes in the compiled code of ${program}`, { skip }, () => {
    for (const { tier, options, rounds } of TIERS) {
      const recording = shared(() =>
        ownRecord(divisions(rounds), {
          options: ['--jit-bytecodes'],
          // Without the map, Bun's profiler puts all of a loop without calls on its first bytecode.
          env: settings({
            ...options,
            alwaysGeneratePCToCodeOriginMap: '1',
            dumpGeneratedBytecodes: '1',
          }),
        }),
      );

      measure(`agree with the engine's profiler on the hottest in ${tier}`, (t) => {
        const engines = enginesRanking(recording().output);
        const ours = ourRanking(recording().json);

        t.diagnostic(`the engine's: ${engines.slice(0, 2)}; ours: ${ours.slice(0, 2)}`);
        assertMeasured(engines[0][0].startsWith(`divide:${tier}:`), `${tier} came too late`);
        assert.equal(ours[0][0], engines[0][0]);
      });

      it(`have the opcodes of the engine's listing in ${tier}`, () => {
        const listed = listedOpcodes(recording().output.stderr);
        const rows = recording().json.bytecodes.filter(
          (row) => ['divide', 'step', 'spin'].includes(row.function) && row.opcode,
        );

        assert.ok(rows.length > 1);
        for (const row of rows)
          assert.equal(row.opcode, listed.get(`${row.function}:${row.offset}`));
      });

      measure(`have their callers in ${tier}`, () => {
        const stacks = recording()
          .folded()
          .map(({ frames, count }) => ({ names: frames.map((f) => f.split(' ')[0]), count }))
          .filter(({ names }) => names.includes('divide'));
        const whole = stacks.filter(({ names }) => `${names}`.includes('main,spin,step,divide'));

        assertAtLeast(sum(whole, 'count'), 0.95, sum(stacks, 'count'), 'whole stacks');
      });
    }

    measure('name the option when it was not given', () => {
      const [row] = ownRecord(divisions(1000)).json.bytecodes;

      assertMeasured(['DFG', 'FTL'].includes(row.tier), row.tier);
      assert.equal(row.offset, null);
      assert.match(row.remark, /--jit-bytecodes/);
    });
  });
}
