// Exports as their own tools read them, and imports as DevTools' model reads them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, it } from 'node:test';
import zlib from 'node:zlib';

import { CPUProfileDataModel } from '@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js';

import {
  Scratch,
  commandPath,
  describeEachNode,
  functionRow,
  nodes,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;
const ODD_NAME = 'a;b\nfn=c';

// It runs under Deno and Bun too. The count is for a busy machine, and the time for a fast one.
const PROGRAM = `function leaf(h, i) { return ((h + i) / 1.1 / 1.3 + 7) | 0; }
function spin(n) { let h = 1; for (let i = 0; i < n; i++) h = leaf(h, i); return h; }
function recurse(depth) { return depth ? recurse(depth - 1) ^ recurse(depth - 1) : spin(2e4); }
const odd = { ${JSON.stringify(ODD_NAME)}() { let s = 0; for (let i = 1; i < 3e5; i++) s += 1 / i; return s; } };
for (let n = 0, end = Date.now() + 600; n < 60 || Date.now() < end; n++) { recurse(5); Object.values(odd)[0](); }`;

function whyMissing(...argv) {
  return new Scratch().run(['env', ...argv]).status === 127 && `${argv[0]} is not installed`;
}

const recording = shared(() => {
  const scratch = new Scratch();

  return ownRecord([firstNode.path, scratch.write('program.js', PROGRAM)], { scratch });
});

/** `rows` maps a name to its self and total. */
function assertSameAsReport(rows, samples) {
  const { json } = recording();
  const names = json.functions.map((row) => row.name);
  const unique = json.functions.filter(
    ({ name }) => /^\w+$/.test(name) && names.indexOf(name) === names.lastIndexOf(name),
  );

  assert.equal(samples, json.samples);
  assert.ok(unique.some(({ name }) => name === 'recurse'));
  for (const { name, self, total } of unique.slice(0, 10))
    assert.deepEqual(rows.get(name), [self, total], name);
  assert.equal(rows.get('a;b\\nfn=c')[0], functionRow(json, ODD_NAME).self);
}

describe('pprof', { skip: skip || whyMissing('go', 'version') }, () => {
  const file = shared(() => (recording().report('-o', 'out.pb.gz'), 'out.pb.gz'));

  // Newer Go builds the tool on first use, so its cache must outlast the scratch folder.
  const pprof = (...args) =>
    recording().scratch.check(['go', 'tool', 'pprof', '-sample_index=samples', ...args, file()], {
      env: { GOCACHE: path.join(path.dirname(commandPath), 'go-cache') },
    }).stdout;

  it('has the functions and totals of the report', () => {
    const top = pprof('-top', '-nodefraction=0', '-nodecount=0');
    const rows = [...top.matchAll(/^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\S+)( \(\S*inline\))?$/gm)];

    assert.ok(zlib.gunzipSync(fs.readFileSync(recording().scratch.file(file()))).length > 0);
    assertSameAsReport(
      new Map(rows.map(([, self, total, name]) => [name, [Number(self), Number(total)]])),
      Number(top.match(/of (\d+) total/)[1]),
    );
  });

  it('has lines, inlined frames and labels', () => {
    const tags = pprof('-tags');

    // One location with two lines.
    assert.match(pprof('-raw'), / leaf \S*program\.js:1\b.*\n +spin \S*program\.js:2\b/);
    for (const [tier, samples] of Object.entries(recording().json.tiers))
      assert.ok(
        tags.match(
          new RegExp(`^ +${samples}(\\.0)? \\(.*\\): ${tier.replace(/\+/g, '\\+')}$`, 'm'),
        ),
        tier,
      );
    for (const label of ['thread', 'tid', 'pid'])
      assert.match(tags, new RegExp(` ${label}: Total`));
  });
});

describe('callgrind', { skip: skip || whyMissing('callgrind_annotate', '--version') }, () => {
  const annotate = (...args) => {
    recording().report('-o', 'out.callgrind');
    const argv = ['callgrind_annotate', '--show=Samples', '--show-percs=no', '--threshold=100'];

    // It takes the current folder off some file names and not off others.
    const { stdout, stderr } = recording().scratch.check(
      [...argv, ...args, recording().scratch.file('out.callgrind')],
      { cwd: os.homedir() },
    );

    assert.doesNotMatch(stderr, /malformed/);
    return stdout.replace(/(\d),(\d{3})/g, '$1$2');
  };
  const costs = (text) =>
    new Map([...text.matchAll(/^ *(\d+|\.) +\S+:(\S+)$/gm)].map(([, n, name]) => [name, +n || 0]));

  it('has the functions and totals of the report', () => {
    const text = annotate('--auto=no');
    const selves = costs(text);
    const totals = costs(annotate('--auto=no', '--inclusive=yes'));

    assertSameAsReport(
      new Map([...totals].map(([name, total]) => [name, [selves.get(name) ?? 0, total]])),
      Number(text.match(/(\d+) +PROGRAM TOTALS/)[1]),
    );
  });

  it('has source lines', () => {
    const onLine = recording().json.bytecodes.filter(
      ({ url, line }) => url.endsWith('program.js') && line === 4,
    );

    assert.match(
      annotate('--auto=yes'),
      new RegExp(`^ *${sum(onLine, 'samples')} +const odd`, 'm'),
    );
  });
});

it('folded stacks keep an odd name in one frame', { skip }, () => {
  const stacks = recording().folded();

  assert.equal(sum(stacks, 'count'), recording().json.samples);
  assert.ok(stacks.some(({ frames }) => frames.at(-1).startsWith('a；b\\nfn=c /')));
});

function imported(scratch, file, ...args) {
  return JSON.parse(
    scratch.check([scratch.command, 'report', '-i', file, '--format=json', ...args]).stdout,
  );
}

function assertLikeDevTools(scratch, file) {
  const json = imported(scratch, file);
  const model = new CPUProfileDataModel(JSON.parse(fs.readFileSync(scratch.file(file), 'utf8')));
  const expected = new Map();
  const ours = new Map();
  const add = (map, name, ms) => map.set(name, (map.get(name) ?? 0) + ms);

  for (const node of model.nodes()) add(expected, node.functionName || '(anonymous)', node.self);
  for (const row of [...json.functions, ...json.native]) add(ours, row.name, row.selfWeight / 1e6);

  assert.ok(ours.get('spin') + (ours.get('leaf') ?? 0) + ours.get('recurse') > 0);
  for (const [name, ms] of ours)
    assert.ok(
      Math.abs(ms - expected.get(name)) < 0.01,
      `${name}: ${ms}, not ${expected.get(name)}`,
    );
  return json;
}

/** An engine's own profile has no tiers. Ours may, from a label such as "(interpreted)". */
function assertEnginesProfile(scratch) {
  const { tiers, samples } = assertLikeDevTools(scratch, 'own.cpuprofile');

  assert.deepEqual(tiers, { Unknown: samples });
}

function profileWith(...argv) {
  const scratch = new Scratch();

  scratch.check([
    ...argv,
    '--cpu-prof',
    '--cpu-prof-name=own.cpuprofile',
    scratch.write('program.js', PROGRAM),
  ]);
  return scratch;
}

describeEachNode("Node's own .cpuprofile", (node) => {
  it("has the self times of DevTools' model", () => {
    assertEnginesProfile(profileWith(node.path));
  });
});

const OTHERS = [
  ['Deno', [process.env.PERFJS_TEST_DENO || 'deno', 'run']],
  ['Bun', [process.env.PERFJS_TEST_BUNS?.split(':')[0] || 'bun']],
];

for (const [name, argv] of OTHERS) {
  it(`${name}'s has them too`, { skip: whyMissing(argv[0], '--version') }, () => {
    assertEnginesProfile(profileWith(...argv));
  });
}

describe('an imported profile', () => {
  const scratch = shared(() => profileWith(firstNode.path));
  const original = shared(() => imported(scratch(), 'own.cpuprofile'));
  const read = () => JSON.parse(fs.readFileSync(scratch().file('own.cpuprofile'), 'utf8'));
  const write = (name, profile, start = '') =>
    scratch().write(name, start + JSON.stringify(profile));
  const counts = ({ functions }) =>
    functions.map(({ name, line, self, total }) => [name, line, self, total].join()).sort();

  it("is the same in Chrome's older form", () => {
    const { nodes: list, samples, timeDeltas, startTime, endTime } = read();
    const nest = ({ id, hitCount, callFrame, children = [] }) => ({
      ...callFrame,
      lineNumber: callFrame.lineNumber + 1,
      columnNumber: callFrame.columnNumber + 1,
      id,
      hitCount,
      children: children.map((child) => nest(list.find((node) => node.id === child))),
    });
    let time = startTime;
    const timestamps = timeDeltas.map((delta) => (time += delta));

    write('old.cpuprofile', {
      head: nest(list[0]),
      startTime: startTime / 1e6,
      endTime: endTime / 1e6,
      samples,
      timestamps,
    });
    assert.deepEqual(counts(assertLikeDevTools(scratch(), 'old.cpuprofile')), counts(original()));
  });

  it('is the same with a byte order mark and negative deltas', () => {
    const profile = read();

    profile.timeDeltas[10] += 5000;
    profile.timeDeltas[11] -= 5000;
    assert.deepEqual(
      counts(imported(scratch(), write('a b.json', profile, '\ufeff'))),
      counts(original()),
    );
  });

  it('can be annotated, compared and written in every format', () => {
    const perfJs = (...args) => scratch().check([scratch().command, ...args]).stdout;

    // V8 counts the lines of an inlined function as its caller's.
    assert.match(
      perfJs('annotate', '-i', 'own.cpuprofile', 'spin'),
      /\d% .* [12] +function (leaf|spin)/,
    );
    assert.match(
      perfJs('diff', 'own.cpuprofile', 'own.cpuprofile'),
      /No function changed|Nothing changed/i,
    );
    assert.match(perfJs('report', '-i', 'own.cpuprofile'), /self time +total time/);

    for (const name of ['x.pb.gz', 'x.callgrind', 'x.folded', 'x.cpuprofile']) {
      perfJs('report', '-i', 'own.cpuprofile', '-o', name);
      assert.ok(fs.statSync(scratch().file(name)).size > 100, name);
    }
    assert.deepEqual(counts(imported(scratch(), 'x.cpuprofile')), counts(original()));
  });

  const BROKEN = [
    [{ version: 1 }, /neither nodes nor a head/],
    [{ nodes: [{ id: 1, children: [1] }] }, /node 1 is in the tree twice/],
    [{ nodes: [{ id: 1, children: [7] }] }, /node 7 is missing/],
    [{ nodes: [{ id: 1 }], samples: [9] }, /names node 9/],
    [{ nodes: [{ id: 1, hitCount: 1e15 }] }, /more than \d+ samples/],
  ];

  it('is refused, with the cause, if it is broken', () => {
    for (const [profile, message] of BROKEN) {
      const { status, stderr } = scratch().perfJs([
        'report',
        '-i',
        write('bad.cpuprofile', profile),
      ]);

      assert.equal(status, 1);
      assert.match(stderr, message);
    }
  });
});

it('a profile that is exported and imported keeps its figures', { skip }, () => {
  const { scratch } = recording();
  const [main] = recording().json.threads;
  const before = recording().jsonWith('--tid', String(main.tid));

  recording().report('-o', 'ours.cpuprofile');
  const after = assertLikeDevTools(scratch, 'ours.cpuprofile');

  // Collections are set apart in a .cpuprofile.
  assert.equal(after.samples, before.samples);
  for (const name of ['spin', 'recurse', ODD_NAME]) {
    const [was, is] = [before, after].map((json) => functionRow(json, name));

    assert.equal(is.line, was.line);
    for (const field of ['self', 'total'])
      assert.ok(is[field] <= was[field] && is[field] >= was[field] - before.states.gc, name);
  }
});

it('an imported profile follows source maps', async () => {
  const { buildSync } = await import('esbuild');
  const scratch = new Scratch();
  const contents = `import { countPrimes } from ${JSON.stringify(workload('server/primes.ts'))};
    for (const end = Date.now() + 300; Date.now() < end; ) countPrimes(1e5);`;
  const outfile = scratch.file('bundle.js');

  buildSync({
    stdin: { contents, resolveDir: '/' },
    bundle: true,
    minify: true,
    sourcemap: true,
    outfile,
  });
  scratch.check([firstNode.path, '--cpu-prof', '--cpu-prof-name=own.cpuprofile', outfile]);

  const { url, line } = functionRow(imported(scratch, 'own.cpuprofile'), 'countPrimes');
  assert.deepEqual([path.basename(url), line], ['primes.ts', 1]);
});
