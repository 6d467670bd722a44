// What a new user does first: the demo, and the README's commands as they are written.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertMeasured,
  describeEachNode,
  functionRow,
  measure,
  root,
  whyCannotProfile,
  whyNoPerf,
} from './lib/harness.mjs';

const skip = whyNoPerf();
const demo = path.join(root, 'scripts', 'demo');

const APP = 'function busy() { for (let i = 0; i < 3e8; i++); }\nbusy();\n';

function readmeCommand() {
  const readme = fs.readFileSync(path.join(root, 'README.md'), 'utf8').replaceAll('\\\n', '');
  return readme.match(/^[ $]*(perf record .*LD_PRELOAD.*)$/m)[1];
}

describeEachNode("the README's perf command", (node) => {
  measure('works for an ordinary user, with the default folder for logs', (t) => {
    const scratch = new Scratch({ ordinaryUser: true });
    const reason = whyCannotProfile(scratch, node);
    if (reason) return t.skip(reason);

    scratch.write('app.js', APP);
    for (const folder of ['bin', 'build']) fs.mkdirSync(scratch.file(folder));
    fs.symlinkSync(node.path, scratch.file('bin/node'));
    fs.symlinkSync(scratch.agent, scratch.file('build/libperfjs.so'));

    const env = {
      PATH: `${scratch.file('bin')}:${process.env.PATH}`,
      PERFJS_DIR: undefined,
      TMPDIR: scratch.path,
    };
    const { json } = new Recording(scratch, scratch.check(['sh', '-c', readmeCommand()], { env }));

    assertAtLeast(functionRow(json, 'busy').self, 0.3, json.samples, 'busy');
    assert.match(json.bytecodes[0].function, /^busy$/);
  });
});

describe('scripts/demo', () => {
  measure('reports tiers, functions and bytecodes of its example', { skip }, () => {
    const scratch = new Scratch();
    const files = fs.readdirSync(scratch.path);
    const { stdout } = scratch.check([demo]);

    for (const text of [
      'Ignition',
      'Sparkplug',
      'TurboFan',
      'shortenRoute',
      'bc#',
      'inlined into',
      'shop.js:',
    ]) {
      assertMeasured(stdout.includes(text), `no ${text} in:\n${stdout}`);
    }
    assert.deepEqual(fs.readdirSync(scratch.path), files);
  });

  it("profiles a command in the caller's folder, and passes on its status", { skip }, () => {
    const scratch = new Scratch();
    scratch.write('my app.js', `${APP}process.exitCode = 3;\n`);
    const { status, stdout, stderr } = scratch.run([demo, 'node', 'my app.js']);

    assert.equal(status, 3, stderr);
    assert.match(stdout, /busy.*my app\.js:1/);
  });
});
