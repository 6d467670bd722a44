// Real tools' output is reported by original name and line, at the positions that Node's own
// module.SourceMap gives.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SourceMap } from 'node:module';
import path from 'node:path';
import { describe, it } from 'node:test';
import { promisify } from 'node:util';

import esbuild from 'esbuild';
import { minify } from 'terser';
import ts from 'typescript';
import webpack from 'webpack';

import {
  Recording,
  Scratch,
  assertAtLeast,
  describeEachNode,
  functionRow,
  measure,
  nodes,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const skip = whyNoPerf();
const SOURCE = fs.readFileSync(workload('mapped/shapes.ts'), 'utf8');
const LINES = SOURCE.split('\n');
const HOT_LINE = LINES.findIndex((line) => line.endsWith('// hot')) + 1;
const FUNCTIONS = LINES.flatMap((text, index) => {
  const name = text.match(/\/\/ name: (.*)/)?.[1];
  return name ? [{ name, line: index + 1 }] : [];
});

/** A scratch folder with the source in it, under `name`. */
function project(name = 'shapes.ts', text = SOURCE) {
  const scratch = new Scratch();

  fs.mkdirSync(path.dirname(scratch.file(name)), { recursive: true });
  return { scratch, source: scratch.write(name, text) };
}

function transpile(source, options) {
  return ts.transpileModule(fs.readFileSync(source, 'utf8'), {
    fileName: source,
    compilerOptions: { target: 'es2022', module: 'commonjs', sourceMap: true, ...options },
  });
}

function withTsc({ source }, options) {
  const { outputText, sourceMapText } = transpile(source, options);
  const program = source.replace(/ts$/, 'js');

  fs.writeFileSync(program, outputText);
  fs.writeFileSync(`${program}.map`, sourceMapText);
  return program;
}

function withEsbuild({ scratch, source }, options) {
  const outfile = scratch.file(`out/bundle.${options?.format === 'esm' ? 'mjs' : 'js'}`);

  esbuild.buildSync({
    entryPoints: [source],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    charset: 'utf8',
    sourcemap: true,
    ...options,
  });
  return outfile;
}

async function withTerser({ scratch, source }) {
  const { outputText, sourceMapText } = transpile(source, { module: 'es2022' });
  const { code, map } = await minify(outputText.replaceAll('export ', '       '), {
    toplevel: true,
    sourceMap: { content: sourceMapText, url: 'min.js.map' },
  });

  scratch.write('min.js.map', map);
  return scratch.write('min.js', code);
}

async function withWebpack({ scratch, source }, options) {
  const { outputText, sourceMapText } = transpile(source, {
    module: 'es2022',
    inlineSources: true,
  });
  const code = outputText.replace(/\/\/# .*/, '');
  const map = { ...JSON.parse(sourceMapText), sources: [source] };
  const loader = scratch.write(
    'loader.cjs',
    `module.exports = function () { this.callback(null, ...${JSON.stringify([code, map])}); };`,
  );
  const stats = await promisify(webpack)({
    context: scratch.path,
    entry: source,
    target: 'node',
    module: { rules: [{ test: /\.ts$/, loader }] },
    output: { path: scratch.file('out'), devtoolNamespace: 'shop' },
    ...options,
  });

  assert.ok(!stats.hasErrors(), stats.toString());
  return scratch.file('out/main.js');
}

// Without the optimising tiers every frame has an exact position.
const run = (node, scratch, ...args) =>
  ownRecord([node.path, ...node.tierFlags.Ignition, ...args], { scratch });

const mapWarnings = (json) => json.warnings.filter((text) => /source map|changed/.test(text));

function assertOriginal(json, url) {
  for (const { name, line } of FUNCTIONS) {
    // Newer V8s also give a class's name to the function that sets its fields.
    const places = json.functions
      .filter((row) => row.name === name)
      .map((row) => `${row.url}:${row.line}`);

    assert.ok(places.includes(`${url}:${line}`), `${name} is at [${places}], not on line ${line}`);
  }

  const rows = json.bytecodes.filter((row) => row.function === 'declared' && row.line);
  const hot = rows.filter((row) => row.url === url && row.line === HOT_LINE);

  assertAtLeast(sum(hot, 'samples'), 0.9, sum(rows, 'samples'), 'samples on the hot line');
  assert.deepEqual(mapWarnings(json), []);
}

function assertAgreesWithNode(recording, program) {
  const map = new SourceMap(JSON.parse(fs.readFileSync(`${program}.map`, 'utf8')));
  const generated = recording.jsonWith('--no-source-maps');
  const key = (line, column, row) => `${line}:${column} ${row.offset} ${row.samples ?? row.total}`;
  let compared = 0;

  for (const table of ['functions', 'bytecodes']) {
    const mapped = new Set(recording.json[table].map((row) => key(row.line, row.column, row)));

    for (const row of generated[table].filter(({ url, line }) => url === program && line)) {
      const entry = map.findEntry(row.line - 1, row.column - 1);

      // Node lets a segment run on into later lines.
      if (entry.generatedLine !== row.line - 1 || entry.originalLine === undefined) continue;

      const expected = key(entry.originalLine + 1, entry.originalColumn + 1, row);
      assert.ok(mapped.has(expected), `no ${expected} for ${JSON.stringify(row)}`);
      compared++;
    }
  }

  assert.ok(compared > FUNCTIONS.length, `only ${compared} positions`);
}

describeEachNode('source maps', (node) => {
  measure('undo a bundle on one line', { skip }, () => {
    const { scratch, source } = project();
    const program = withEsbuild({ scratch, source });
    const recording = run(node, scratch, program);

    assertOriginal(recording.json, source);
    assertAgreesWithNode(recording, program);
  });

  measure(
    'undo an ES module with CRLF, a BOM, and spaces and accents in its path',
    { skip },
    () => {
      const { scratch, source } = project(
        'mes é/a b.ts',
        `\ufeff${SOURCE.replaceAll('\n', '\r\n')}`,
      );
      const outfile = scratch.file('où ça/c d.mjs');

      withEsbuild({ scratch, source }, { format: 'esm', outfile, sourcesContent: false });
      assertOriginal(run(node, scratch, outfile).json, source);
    },
  );

  measure('undo what a require hook transpiles in memory', { skip }, () => {
    const { scratch, source } = project();
    const options = { loader: 'ts', format: 'cjs', minify: true, sourcemap: 'inline' };
    const { code } = esbuild.transformSync(SOURCE, { ...options, sourcefile: source });
    const hook = scratch.write(
      'hook.js',
      `require.extensions['.ts'] = (module, file) => module._compile(${JSON.stringify(code)}, file);
       require('./shapes.ts');`,
    );

    assertOriginal(run(node, scratch, hook).json, source);
  });

  for (const flag of ['--experimental-strip-types', '--experimental-transform-types']) {
    measure(`follow Node's ${flag}`, { skip }, (test) => {
      const { scratch, source } = project('shapes.mts');

      if (scratch.run([node.path, flag, scratch.write('empty.mts', 'let a: 1;')]).status !== 0)
        return test.skip('this Node cannot do that');

      const { json } = run(node, scratch, flag, source);
      const { url } = functionRow(json, 'declared');

      assert.equal(url.replace('file://', ''), source);
      assertOriginal(json, url);
    });
  }
});

describe('source maps of other tools', { skip }, () => {
  const [node] = nodes;

  for (const [title, build, url] of [
    ['tsc', withTsc],
    ['terser after tsc', withTerser],
    [
      'webpack',
      (files) => withWebpack(files, { mode: 'production', devtool: 'source-map' }),
      'webpack://shop/shapes.ts',
    ],
  ]) {
    measure(`undo ${title}`, async () => {
      const files = project();
      const program = await build(files);
      const recording = run(node, files.scratch, program);

      assertOriginal(recording.json, url ?? files.source);
      assertAgreesWithNode(recording, program);
    });
  }

  measure('undo tsc for ES5, with a BOM, CRLF and a sourceRoot', () => {
    const files = project(
      'a b/é.ts',
      SOURCE.replace('async ', '').replace('Promise<void>', 'void'),
    );
    const sourceRoot = path.dirname(files.source);
    const program = withTsc(files, { target: 'es5', newLine: 'crlf', sourceRoot });

    fs.writeFileSync(program, `\ufeff${fs.readFileSync(program, 'utf8')}`);
    assertOriginal(run(node, files.scratch, program).json, files.source);
  });

  measure("allow for a vm script's offsets", () => {
    const { scratch, source } = project();
    const filename = withEsbuild({ scratch, source }, { format: 'iife' });
    const main = scratch.write(
      'main.js',
      `const options = ${JSON.stringify({ filename, lineOffset: 7, columnOffset: 300 })};
       require('vm').runInThisContext(require('fs').readFileSync(options.filename, 'utf8'), options);`,
    );

    assertOriginal(run(node, scratch, main).json, source);
  });

  it("apply to V8's own jitdump, which may give no columns", () => {
    const { scratch, source } = project();
    const program = withTsc({ source });
    const flags = ['--perf-prof', '--interpreted-frames-native-stack', ...node.tierFlags.Ignition];

    scratch.check([
      'perf',
      'record',
      '-gNk',
      'mono',
      '-e',
      'cpu-clock',
      node.path,
      ...flags,
      program,
    ]);

    const row = functionRow(new Recording(scratch).json, 'declared');
    assert.deepEqual([row.url, row.line], [source, FUNCTIONS[0].line]);
  });

  measure('stay with the recording through a rebuild', () => {
    const files = project();
    const recording = run(node, files.scratch, withTsc(files));

    fs.writeFileSync(files.source, `\n\n\n${SOURCE}`);
    withTsc(files);
    assertOriginal(recording.json, files.source);
  });
});

describe('a source map that is read when the report is made', { skip }, () => {
  const built = shared(() => {
    const files = project();
    const program = withEsbuild(files);
    const map = fs.readFileSync(`${program}.map`, 'utf8');
    const recording = record([nodes[0].path, ...nodes[0].tierFlags.Ignition, program]);

    return { ...files, program, map, recording };
  });

  function reportWith(map) {
    fs.writeFileSync(`${built().program}.map`, map);
    return built().recording.jsonWith();
  }

  function assertRefused(json, reason) {
    assert.equal(mapWarnings(json).length, 1);
    assert.match(mapWarnings(json)[0], reason);
    assert.equal(functionRow(json, 'method').url, built().program);
  }

  measure('may be indexed, and have a BOM and a guard against script inclusion', () => {
    const sections = [{ offset: { line: 0, column: 0 }, map: JSON.parse(built().map) }];
    const json = reportWith(`\ufeff)]}'\r\n${JSON.stringify({ version: 3, sections })}`);

    assertOriginal(json, built().source);
  });

  it('gets one warning if it is cut short', () => {
    assertRefused(reportWith(built().map.slice(0, -40)), /not valid JSON/);
  });

  it('gets one warning if it is from another build', () => {
    const other = withEsbuild(project('shapes.ts', `console.log(process.pid);\n${SOURCE}`));

    assertRefused(reportWith(fs.readFileSync(`${other}.map`)), /another build/);
  });

  it('gets one warning if its debug id is not that of the script', () => {
    const files = project();
    const program = withEsbuild(files);
    const map = JSON.parse(fs.readFileSync(`${program}.map`, 'utf8'));

    fs.appendFileSync(program, '//# debugId=85314830-023f-4cf1-a267-535f4e37bb17\n');
    fs.writeFileSync(`${program}.map`, JSON.stringify({ ...map, debugId: 'another' }));
    assert.match(mapWarnings(run(nodes[0], files.scratch, program).json).join(), /debug id/);
  });

  it('gets one warning if it is missing', () => {
    fs.rmSync(`${built().program}.map`);
    assertRefused(built().recording.jsonWith(), /not a local file/);
  });
});
