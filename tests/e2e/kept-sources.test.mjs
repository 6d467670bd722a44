// Which sources `perf-js record` keeps, and when a file on disk may stand in for one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  Recording,
  Scratch,
  describeEachNode,
  functionRow,
  nodes,
  shared,
  whyNoPerf,
} from './lib/harness.mjs';
import { converse, ownRecord, recordCommand } from './lib/record.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;

const SECRET = 'hunter2-never-sampled';
const BOM = '\ufeff';
const CHANGED = /is not the text that ran/;

/** The source of a function that takes 60 ms of CPU time. */
function burner(name) {
  return `function ${name}() {
  const start = process.cpuUsage();
  let sum = 0;
  while (process.cpuUsage(start).user < 60000) for (let i = 0; i < 1e5; i++) sum += i % 7;
  return sum;
}
`;
}

/** A script that calls `name`, with a map that puts each of its lines 100 lower in `name`.ts. */
function writeMapped(scratch, name, { prefix = '', newline = '\n', extension = 'js' } = {}) {
  const file = `${name}.${extension}`;
  const body = `// caf\u00e9 \u{1f600} \u2028\n${burner(name)}${name}();\n`;
  const text = `${prefix}${body}//# sourceMappingURL=${file}.map\n`.replaceAll('\n', newline);
  const mappings = `AAoGA${';AACA'.repeat(10)}`;

  scratch.write(`${name}.ts`, `${'\n'.repeat(100)}${body}`);
  scratch.write(`${file}.map`, JSON.stringify({ version: 3, sources: [`${name}.ts`], mappings }));
  scratch.write(file, text);
  return text;
}

function filesOf(scratch, name = 'perf.data') {
  const folder = scratch.file(`${name}.jit`);
  return fs.readdirSync(folder).map((entry) => path.join(folder, entry));
}

function keptTexts(scratch, name) {
  return filesOf(scratch, name)
    .filter((file) => path.basename(file).startsWith('source-'))
    .map((file) => fs.readFileSync(file, 'utf8'));
}

function assertNowhere(scratch, text) {
  for (const file of [scratch.file('perf.data'), ...filesOf(scratch)]) {
    for (const encoding of ['utf8', 'utf16le'])
      assert.ok(!fs.readFileSync(file).includes(text, 0, encoding), `${text} is in ${file}`);
  }
}

function assertMapped(json, name) {
  const { url, line } = functionRow(json, name);
  assert.deepEqual([path.basename(url), line], [`${name}.ts`, 103]);
}

/** Files as users save them. Returns their texts as V8 gets them, and a program that runs them. */
function writeAwkwardFiles(scratch) {
  const texts = [
    writeMapped(scratch, 'windows', { prefix: BOM, newline: '\r\n' }),
    writeMapped(scratch, 'modern', { prefix: BOM, extension: 'mjs' }),
  ];

  return { texts, program: `require('./windows.js');\nimport('./modern.mjs');\n` };
}

function assertKept(scratch, texts) {
  const withoutBom = (text) => text.replace(BOM, '');
  const kept = keptTexts(scratch).map(withoutBom);

  for (const text of texts) assert.ok(kept.includes(withoutBom(text)), `not kept: ${text}`);
}

describeEachNode('the sources of a recording', (node) => {
  const IN_MEMORY = {
    evaluated: `${burner('evaluated')}evaluated(); // \u00ff\0`,
    labelled: `${burner('labelled')}labelled();\n//# sourceURL=app://label.js`,
    transpiled: `// put here by a loader\n${burner('transpiled')}transpiled();`,
  };

  const recording = shared(() => {
    const scratch = new Scratch();
    const { texts, program } = writeAwkwardFiles(scratch);

    // It is compiled before sampling starts, and never runs.
    scratch.write('secret.js', `exports.password = () => '${SECRET}';`);
    scratch.write('memory.json', JSON.stringify(IN_MEMORY));
    scratch.write('loaded.js', 'what the loader replaces');
    scratch.write(
      'main.js',
      `const fs = require('fs');
      const vm = require('vm');
      const memory = require('./memory.json');
      new vm.Script(fs.readFileSync('secret.js', 'utf8'), { filename: __dirname + '/secret.js' });
      (0, eval)(memory.evaluated);
      (0, eval)(memory.labelled);
      new module.constructor()._compile(memory.transpiled, __dirname + '/loaded.js');
      ${program}`,
    );

    return Object.assign(ownRecord([node.path, 'main.js'], { scratch, options: ['-q'] }), { texts });
  });

  it('are the sampled scripts, as they ran', { skip }, () => {
    assertKept(recording().scratch, [...recording().texts, ...Object.values(IN_MEMORY)]);
    assert.equal(recording().output.stderr, '');
  });

  it('are no others, and are private', { skip }, () => {
    assertNowhere(recording().scratch, SECRET);

    for (const file of filesOf(recording().scratch))
      assert.equal(fs.lstatSync(file).mode, fs.constants.S_IFREG | 0o600, file);
  });

  it('are known by their sourceURL', { skip }, () => {
    const { url, line } = functionRow(recording().json, 'labelled');
    assert.deepEqual([url, line], ['app://label.js', 1]);
  });

  it('give the same report after a rebuild, and after they are deleted', { skip }, () => {
    const { scratch, json } = recording();

    assertMapped(json, 'windows');
    assertMapped(json, 'modern');

    writeMapped(scratch, 'windows', { prefix: '\n\n' });
    scratch.write('modern.mjs.map', '{"version":3,"sources":["other.ts"],"mappings":"AAAA;;AAAA"}');
    assert.deepEqual(recording().jsonWith(), json);

    for (const name of fs.readdirSync(scratch.path))
      if (!name.startsWith('perf.data')) fs.rmSync(scratch.file(name), { recursive: true });
    assert.deepEqual(recording().jsonWith(), json);
  });
});

describe('the sources of a recording', { skip }, () => {
  it('are not kept with --no-source, and files on disk are used while they fit', () => {
    const scratch = new Scratch();
    const { texts, program } = writeAwkwardFiles(scratch);
    const recording = ownRecord([firstNode.path, scratch.write('main.js', program)], {
      scratch,
      options: ['--no-source'],
    });

    assert.deepEqual(filesOf(scratch).map((file) => path.extname(file)).sort(), ['.dump', '.log']);
    assertNowhere(scratch, 'sum += i % 7');
    assertMapped(recording.json, 'windows');
    assertMapped(recording.json, 'modern');
    assert.doesNotMatch(recording.report().stderr, CHANGED);

    // The length and the lines stay the same.
    scratch.write('windows.js', texts[0].replace('% 7', '% 8'));
    assert.equal(recording.report().stderr.split(CHANGED).length, 2);
    assert.equal(functionRow(recording.jsonWith(), 'windows').url, scratch.file('windows.js'));
  });

  it('come from files on disk when attaching', async () => {
    const scratch = new Scratch();
    const text = writeMapped(scratch, 'attached', { newline: '\r\n' });
    const loop = `console.log('ready');
      for (;;) { require('./attached.js'); delete require.cache[require.resolve('./attached.js')]; }`;
    const { child, nextLine } = converse(scratch, scratch.withAgent([firstNode.path, '-e', loop]));

    await nextLine();
    scratch.check([scratch.command, 'record', '-p', `${child.pid}`, '-d', '1']);
    child.kill();

    assertKept(scratch, [text]);
    for (const name of fs.readdirSync(scratch.logFolder))
      assert.ok(!fs.readFileSync(path.join(scratch.logFolder, name)).includes('sum += i % 7'));

    fs.rmSync(scratch.file('attached.js.map'));
    assertMapped(new Recording(scratch).json, 'attached');
  });

  it('move to FILE.old with their recording, and go with it', () => {
    const scratch = new Scratch();
    const text = writeMapped(scratch, 'first');

    ownRecord([firstNode.path, 'first.js'], { scratch });
    ownRecord(['true'], { scratch });
    assert.ok(keptTexts(scratch, 'perf.data.old').includes(text));
    assert.deepEqual(filesOf(scratch), []);

    ownRecord(['true'], { scratch });
    assert.deepEqual(filesOf(scratch, 'perf.data.old'), []);
    assert.equal(fs.readdirSync(scratch.path).filter((name) => /^perf/.test(name)).length, 4);
  });

  it('are not left by a recorder that is killed, nor copied after it', async () => {
    const scratch = new Scratch();
    const spools = () => fs.readdirSync(scratch.file('perf.data.jit/spool'));
    const program = `console.log('ready');
      const waiting = setInterval(() => {
        if (!require('fs').existsSync('go')) return;
        clearInterval(waiting);
        require('child_process').execFileSync(process.execPath, ['-e', '1']);
        console.log('done');
      }, 10);`;
    const { child, nextLine } = converse(
      scratch,
      recordCommand(scratch, [], [firstNode.path, '-e', program]),
    );

    await nextLine();
    while (spools().length && child.exitCode === null) await sleep(20);

    await new Promise((resolve) => child.once('exit', resolve).kill('SIGKILL'));
    scratch.write('go', '');
    assert.equal(await nextLine(), 'done');
    assert.deepEqual(spools(), []);
  });
});
