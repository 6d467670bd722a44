// A large real program: the counts agree with perf's, nearly all is named, and the formats agree.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';

import { loadInDevTools } from './lib/devtools.mjs';
import {
  assertAtLeast,
  assertAtMost,
  assertEnough,
  describeEachNode,
  functionRow,
  measure,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();

const JS_TIERS = ['Ignition', 'Sparkplug', 'Maglev', 'TurboFan'];
const CHARGEABLE = /:\d+$|^\((caller lost|interpreted|unknown|unknown inlined function)\)$/;
const MAX_STACK = Number(!skip && fs.readFileSync('/proc/sys/kernel/perf_event_max_stack', 'utf8'));

function isInCompiler(row) {
  return row.url?.endsWith('/typescript/lib/typescript.js');
}

describeEachNode('the TypeScript compiler', (node) => {
  const recording = shared(() => record([node.path, workload('typescript.js')]));
  const perf = (...args) => recording().scratch.check(['perf', ...args]).stdout;

  measure('has as many samples as perf counts', { skip }, () => {
    const { json } = recording();
    const expected = Number(perf('report', '--stats').match(/SAMPLE events: +(\d+)/)[1]);

    assertEnough(expected, 1000, 'the compiler');
    assert.equal(json.samples, expected);
    assert.deepEqual(json.events, [{ name: json.event, samples: expected }]);
  });

  it('has as many samples in each thread as perf counts', { skip }, () => {
    const expected = {};
    for (const { tid } of recording().perfSamples()) expected[tid] = (expected[tid] ?? 0) + 1;

    const threads = recording().json.threads.filter((thread) => thread.samples > 0);
    assert.deepEqual(Object.fromEntries(threads.map((row) => [row.tid, row.samples])), expected);
  });

  it('counts each sample in one tier and one state', { skip }, () => {
    const { tiers, states, samples } = recording().json;

    assert.equal(sum(Object.values(tiers)), samples);
    assert.equal(sum(Object.values(states)), samples);
  });

  measure(
    'leaves under 0.1% of samples unknown, and warns of nothing but missing tables',
    { skip },
    () => {
      const { tiers, quality, samples, warnings } = recording().json;

      assertAtMost(tiers.Unknown ?? 0, 0.001, samples, 'Unknown');
      assertAtMost(quality.unresolved, 0.001, samples, 'unresolved');
      assert.deepEqual(
        warnings.filter((warning) => !/Maglev|kernel/i.test(warning)),
        [],
      );
    },
  );

  measure('finds every tier and state that the program goes through', { skip }, () => {
    const { tiers, states } = recording().json;

    for (const tier of [
      'Ignition',
      'Sparkplug',
      'TurboFan',
      'Builtin',
      'GC',
      'Compiler',
      'C/C++',
    ]) {
      assertEnough(tiers[tier] ?? 0, 1, tier);
    }
    for (const state of ['js', 'gc', 'parser', 'compiler', 'other']) {
      assert.ok(states[state] > 0, `no ${state} in ${JSON.stringify(states)}`);
    }
  });

  it('counts as Kernel the samples that perf places there', { skip }, () => {
    const addresses = perf('script', '-G', '-F', 'ip').match(/\bffff[0-9a-f]{12}\b/g) ?? [];
    const vsyscall = /^ffffffffff600/;

    assert.equal(
      recording().json.tiers.Kernel ?? 0,
      addresses.filter((ip) => !vsyscall.test(ip)).length,
    );
  });

  it('gives each function one row, whose tiers sum to its self samples', { skip }, () => {
    const { functions, samples } = recording().json;

    const keys = functions.filter(isInCompiler).map((row) => `${row.line}:${row.column}`);
    assert.ok(keys.length > 200, `only ${keys.length} functions`);
    assert.equal(new Set(keys).size, keys.length);

    for (const row of functions) {
      assert.equal(sum(Object.values(row.tiers)), row.self, row.name);
      assert.ok(row.self <= row.total && row.total <= samples, JSON.stringify(row));
    }
    assert.ok(functions.some((row) => JS_TIERS.filter((tier) => row.tiers[tier] > 0).length > 1));
  });

  measure('places each function where the source declares it', { skip }, () => {
    const rows = recording().json.functions.filter(isInCompiler);
    const source = fs.readFileSync(rows[0].url, 'utf8').split('\n');
    let declarations = 0;

    // V8 places a function at its parameter list.
    for (const { name, line, column } of rows) {
      const declared = source[line - 1].slice(0, column).match(/function\*? ([\w$]+)\($/);
      if (!declared) continue;

      assert.equal(name, declared[1], `at ${line}:${column}`);
      declarations++;
    }
    assertAtLeast(declarations, 0.6, rows.length, 'rows at a function declaration');
    assert.ok(functionRow(recording().json, 'scan').self > 0);
  });

  it('sorts each list by its count', { skip }, () => {
    const counts = { functions: 'self', bytecodes: 'samples', native: 'self', threads: 'samples' };

    for (const [list, field] of Object.entries(counts)) {
      const values = recording().json[list].map((row) => row[field]);
      assert.ok(values.length > 1, list);
      assert.deepEqual(
        values,
        [...values].sort((a, b) => b - a),
        list,
      );
    }
  });

  measure('demangles native symbols and names the builtins', { skip }, () => {
    const { native } = recording().json;
    const builtins = native.filter((row) => row.tier === 'Builtin');

    assert.deepEqual(
      native.filter((row) => row.name.startsWith('_Z')),
      [],
    );
    assert.ok(native.some((row) => row.name.startsWith('v8::internal::Scanner::')));
    assert.ok(builtins.some((row) => row.name.includes('LoadIC') && row.self > 0));
    assertAtLeast(
      sum(
        builtins.filter((row) => /^[A-Z]/.test(row.name)),
        'self',
      ),
      0.99,
      sum(builtins, 'self'),
      'named',
    );
  });

  measure("agrees with perf on the samples of V8's own functions", { skip }, () => {
    const expected = new Map();
    for (const [name] of perf('script', '-G', '-F', 'ip,sym').matchAll(
      /(?<=^ *\w+ )v8::[\w:]+$/gm,
    )) {
      expected.set(name, (expected.get(name) ?? 0) + 1);
    }

    // The linker merges identical functions, and either of their names is right.
    const self = (name) =>
      sum(
        recording().json.native.filter((row) => row.name === name),
        'self',
      );
    const agreed = [...expected].filter(([name, count]) => self(name) === count);
    assertAtLeast(agreed.length, 0.95, expected.size, 'symbols with the same count');
  });

  measure('folds every sample, and marks the stacks that the kernel cut', { skip }, () => {
    const { samples, quality } = recording().json;
    const stacks = recording().folded();
    const withFrame = (label) =>
      sum(
        stacks.filter(({ frames }) => frames.includes(label)),
        'count',
      );

    const chains = perf('script', '-F', 'ip', `--max-stack=${MAX_STACK}`).split('\n\n');
    const full = chains.filter((chain) => chain.trim().split('\n').length >= MAX_STACK);

    // Short stacks are marked too, where native code without frame pointers breaks the chain.
    const isDeepAndMarked = ({ frames }) =>
      frames[0] === '(truncated)' && frames.length > MAX_STACK / 2;
    const deep = sum(stacks.filter(isDeepAndMarked), 'count');

    assert.equal(sum(stacks, 'count'), samples);
    assert.ok(deep >= full.length && full.length > 0, `${deep} marked, ${full.length} cut`);
    assertAtMost(deep - full.length, 0.005, samples, 'marked but not cut');
    assert.equal(withFrame('(truncated)'), quality.truncated);
    assert.ok(stacks.every(({ frames }) => frames.lastIndexOf('(truncated)') <= 0));

    // A function that is sampled in its prologue hides its caller too, but keeps its own sample.
    const lost = stacks.filter(
      ({ frames }) => frames.findLast((frame) => CHARGEABLE.test(frame)) === '(caller lost)',
    );
    assert.equal(sum(lost, 'count'), quality.callerLost);
  });

  it('prints tiers, functions and bytecodes as text, cut by --top', { skip }, () => {
    const { functions, bytecodes } = recording().json;
    const { stdout } = recording().report();

    for (const text of ['Ignition', 'TurboFan', 'Hottest bytecodes', 'bc#'])
      assert.ok(stdout.includes(text), text);
    for (const name of [functions[0].name, bytecodes[0].function])
      assert.ok(stdout.includes(name.slice(0, 12)), name);

    assert.ok(recording().report('--top', '2').stdout.length < stdout.length);
    assert.equal(recording().jsonWith('--top', '2').functions.length, functions.length);
  });

  it('writes a .cpuprofile that DevTools loads', { skip }, async () => {
    recording().report('-o', 'app.cpuprofile');
    const { panel } = await loadInDevTools(recording().scratch.file('app.cpuprofile'));

    assert.ok(panel.get('transpileModule') > 0);
  });
});
