// What the recorder leaves on disk: a standard, self-contained pair that holds no program data.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertMeasured,
  describeEachNode,
  measure,
  nodes,
  record,
  shared,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord, totalOf } from './lib/record.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;
const program = workload('steps.js');

const PAIR = ['perf.data', 'perf.data.jit'];

function listing(folder) {
  return fs.readdirSync(folder).sort();
}

function filesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(file) : [file];
  });
}

/** Copies `node` to `prefix`, and returns the `copies` and the `argv` that runs it. */
function installCopy(node, prefix) {
  const libraries = path.join(node.path, '../../lib');
  const names = node.shared ? listing(libraries).filter((name) => /^libnode\.so/.test(name)) : [];
  const sources = [node.path, ...names.map((name) => path.join(libraries, name))];

  const copies = sources.map((source, i) => {
    const copy = path.join(prefix, i ? 'lib' : 'bin', path.basename(source));

    fs.mkdirSync(path.dirname(copy), { recursive: true });
    fs.copyFileSync(source, copy);
    return copy;
  });
  return { copies, argv: ['env', `LD_LIBRARY_PATH=${prefix}/lib:${libraries}`, copies[0]] };
}

describeEachNode('a recording', (node) => {
  it('gives the same report elsewhere, after Node is replaced or removed', { skip }, () => {
    const { copies, argv } = installCopy(node, new Scratch().path);
    const original = ownRecord([...argv, workload('causes.js'), '40']);
    const reports = (recording) => ({ json: recording.jsonWith(), folded: recording.folded() });

    const expected = reports(original);
    assert.ok(expected.json.native.some(({ name }) => name.startsWith('v8::internal::')));
    assert.ok(totalOf(expected.json, 'deriveKey') > 0);

    const moved = new Recording(new Scratch());
    for (const name of PAIR) fs.renameSync(original.scratch.file(name), moved.scratch.file(name));

    for (const copy of copies) fs.copyFileSync(moved.scratch.command, copy);
    assert.deepEqual(reports(moved), expected);

    for (const copy of copies) fs.rmSync(copy);
    assert.deepEqual(reports(moved), expected);
  });
});

describe('a recording', { skip }, () => {
  const recording = shared(() => {
    const scratch = new Scratch();
    const env = { TMPDIR: scratch.path, XDG_CACHE_HOME: scratch.path, PERFJS_DIR: undefined };

    return ownRecord([firstNode.path, program, 'early', 'child', 'late'], { scratch, env });
  });
  const perf = (...args) => recording().scratch.check(['perf', ...args]).stdout;

  it('is all that is written, in the home and temporary folders too', () => {
    assert.deepEqual(listing(recording().scratch.path), PAIR);
  });

  it("is private to its owner, as perf's is", () => {
    for (const file of filesUnder(recording().scratch.path))
      assert.equal(fs.statSync(file).mode & 0o077, 0, file);
  });

  measure('is small', () => {
    const bytesPerSample = fs.statSync(recording().path).size / recording().json.samples;
    assertMeasured(bytesPerSample < 2048, `${bytesPerSample} bytes a sample`);
  });

  it('opens in perf script, with the same samples in each thread', () => {
    const expected = {};
    for (const { tid } of recording().perfSamples()) expected[tid] = (expected[tid] ?? 0) + 1;

    const threads = recording().json.threads.filter((thread) => thread.samples > 0);
    assert.deepEqual(Object.fromEntries(threads.map((row) => [row.tid, row.samples])), expected);
  });

  measure('gives perf its call chains and mappings', () => {
    const chains = perf('script', '-F', 'ip,sym').split('\n\n');
    const fromStart = chains.filter((chain) => chain.includes('node::Start'));

    assertAtLeast(fromStart.length, 0.5, recording().json.samples, 'chains through node::Start');
  });

  it('opens in perf report, with the same count', () => {
    const { samples } = recording().json;

    assert.equal(Number(perf('report', '--stats').match(/SAMPLE events: +(\d+)/)[1]), samples);
    assert.match(perf('report', '--stdio', '-g', 'none'), /v8::internal::/);
  });

  it('keeps the one before as .old, with its logs', () => {
    const scratch = new Scratch();
    const recordStep = (step) =>
      ownRecord([firstNode.path, program, step], { scratch, options: ['-o', 'my run.data'] });
    const stepsIn = (file) => {
      const json = new Recording(scratch).jsonWith('-i', file);
      return ['early', 'late'].filter((step) => totalOf(json, step) > 0);
    };

    for (const step of ['print', 'early', 'late']) recordStep(step);

    assert.deepEqual(stepsIn('my run.data'), ['late']);
    assert.deepEqual(stepsIn('my run.data.old'), ['early']);
    assert.deepEqual(
      listing(scratch.path),
      ['', '.jit', '.old', '.old.jit'].map((suffix) => `my run.data${suffix}`),
    );
    assert.equal(
      listing(scratch.file('my run.data.old.jit')).length,
      listing(scratch.file('my run.data.jit')).length,
    );
  });

  it('survives a script with a bad #! line, and so does the one before it', () => {
    const scratch = new Scratch();
    const script = scratch.write('bad', '#!/no/such/interpreter\n');
    const contents = () =>
      filesUnder(scratch.path)
        .sort()
        .map((file) => [file, createHash('sha1').update(fs.readFileSync(file)).digest('hex')]);

    fs.chmodSync(script, 0o700);
    for (let i = 0; i < 2; i++) ownRecord([firstNode.path, '-e', ''], { scratch });
    const before = [listing(scratch.path), contents()];

    assert.equal(scratch.perfJs(['record', '--', script]).status, 127);
    assert.deepEqual([listing(scratch.path), contents()], before);
  });

  it('survives a later command that cannot start', () => {
    const first = ownRecord([firstNode.path, program, 'early']);

    for (let i = 0; i < 2; i++) first.scratch.perfJs(['record', '--', 'no-such-program']);
    assert.ok(totalOf(first.json, 'early') > 0);
  });
});

describe("a secret on the program's stack", { skip }, () => {
  const secret = randomBytes(8);
  const argv = shared(() => {
    const scratch = new Scratch();
    const library = scratch.file('secret.so');

    // Node refuses the library, which is no addon, only after it has run.
    const load = 'try { process.dlopen({ exports: {} }, process.argv[1]); } catch {}';
    const variable = `SECRET=${secret.readBigUInt64LE().toString(16)}`;

    scratch.check(['cc', '-shared', '-fPIC', '-o', library, workload('secret.c')]);
    return ['env', variable, firstNode.path, '-e', load, library];
  });
  const leaks = ({ scratch }) =>
    filesUnder(scratch.path).filter((file) => fs.readFileSync(file).includes(secret));

  it('is in the file of perf record --call-graph dwarf', () => {
    const recording = record(argv(), { perf: ['-F', '200', '--call-graph', 'dwarf'] });
    assert.deepEqual(leaks(recording), [recording.path]);
  });

  for (const sampler of ['kernel', 'timer']) {
    it(`is in no file of the ${sampler} sampler`, () => {
      const scratch = new Scratch();
      const options = ['--sampler', sampler];
      const recording = ownRecord(argv(), { scratch, options, env: { TMPDIR: scratch.path } });

      assert.ok(recording.json.native.some(({ name }) => name === 'spin_over_secret'));
      assert.deepEqual(leaks(recording), []);
    });
  }
});
