// A recording of each version of our formats, which every later release must open whole.
import assert from 'node:assert/strict';
import path from 'node:path';
import { it } from 'node:test';

import { Recording, Scratch, functionRow, root } from './lib/harness.mjs';

function unpack(name) {
  const scratch = new Scratch();

  scratch.check(['tar', '-xzf', path.join(root, 'tests', 'recordings', name)]);
  return new Recording(scratch);
}

// Native frames depend on this machine's binaries, so only what the recording holds is compared.
it('opens a recording of version 1', () => {
  const recording = unpack('version-1.tar.gz');
  const { samples, bytecodes, deopts } = recording.json;
  const { stdout } = recording.scratch.check([recording.scratch.command, 'annotate', 'sum']);

  assert.equal(samples, 88);
  assert.deepEqual(functionRow(recording.json, 'sum').tiers, { TurboFan: 79 });
  assert.deepEqual(
    ['line', 'offset', 'opcode', 'samples'].map((field) => bytecodes[0][field]),
    [7, 19, 'ModSmi', 71],
  );
  assert.deepEqual(
    deopts.map((deopt) => [deopt.function, deopt.inlinedInto, deopt.reason]),
    [['add', 'sum', 'not a Smi']],
  );
  assert.match(stdout, /total = add\(total, step\) % 1000003;/);
});
