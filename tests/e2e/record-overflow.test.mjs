// The recorder after the kernel has had no room for mapping records.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import {
  Recording,
  Scratch,
  assertAtMost,
  assertEnough,
  measure,
  nodes,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { converse, recordCommand, totalOf, whileRecorderIsStopped } from './lib/record.mjs';

const skip = whyNoPerf();

measure('names a process whose fork, exec and mappings were all dropped', { skip }, async () => {
  const scratch = new Scratch();
  scratch.check(['cc', '-o', scratch.file('flood'), workload('map-flood.c')]);

  // Each CPU has a ring of its own, so everything runs on one.
  const [, cpu] = fs.readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s*(\d+)/);
  const script = ['sh', '-c', 'echo ready; read word; "$0"; "$@"; true', scratch.file('flood')];
  const program = [nodes[0].path, workload('steps.js'), 'print', 'wait', 'late'];
  const argv = recordCommand(scratch, [], ['taskset', '-c', cpu, ...script, ...program]);
  const recorder = converse(scratch, argv);

  const pid = await whileRecorderIsStopped(recorder);
  const { status, stderr } = await recorder.ended;
  const json = new Recording(scratch).jsonWith('--pid', pid);

  assert.equal(status, 0, stderr);
  assert.match(stderr, /dropped news of mappings/);
  assertEnough(totalOf(json, 'late'), 100, 'late');
  assertAtMost(json.quality.truncated + json.quality.unresolved, 0.1, json.samples, 'damaged');
});
