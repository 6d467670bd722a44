// Time off the CPU, against the durations that the program measures itself.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { loadInDevTools } from './lib/devtools.mjs';
import {
  Recording,
  Scratch,
  assertAtMost,
  assertMeasured,
  describeEachNode,
  lineOf,
  measure,
  nodes,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { converse, recordCommand, totalOf } from './lib/record.mjs';

const skip = whyNoPerf();
const program = workload('slow-pipe.js');

const PIPE_DELAY_MS = 400;

/** Why the scheduler's tracepoints are out of reach, or false. */
function whyNoTracepoints() {
  const probe = 'mount -t tracefs nodev /sys/kernel/tracing; ls /sys/kernel/tracing/events/sched';
  const { status } = new Scratch().run(['unshare', '-m', 'sh', '-c', probe]);

  return skip || (status !== 0 && "this user cannot read the kernel's tracepoints");
}

/** The `recording`, the main `thread`'s row and what the program `measured`. */
async function recordSlowPipe(node, options) {
  const scratch = new Scratch();
  const argv = recordCommand(scratch, options, [node.path, program]);
  const started = performance.now();
  const { child, nextLine, ended } = converse(scratch, argv);

  await nextLine();
  await sleep(PIPE_DELAY_MS);
  child.stdin.end('reply\n');

  const measured = JSON.parse(await nextLine());
  const { status, stderr } = await ended;
  assert.equal(status, 0, stderr);
  measured.wholeUs = (performance.now() - started) * 1000;

  const recording = new Recording(scratch);
  const thread = recording.json.threads.find(({ tid }) => tid === measured.pid);
  return { recording, thread, measured };
}

function assertClose(actual, expected, what) {
  const message = `${what}: ${actual} µs, expected about ${expected}`;
  assertMeasured(Math.abs(actual - expected) <= 0.1 * expected, message);
}

describeEachNode('--off-cpu', (node) => {
  const skip = whyNoTracepoints();
  const slowPipe = shared(() => recordSlowPipe(node, ['--off-cpu']));

  measure('shows a slow read with its function, line, reason and duration', { skip }, async (t) => {
    const { recording, measured } = await slowPipe();
    const [row] = recording.json.offCpu;

    t.diagnostic(`${row.us} µs of ${Math.round(measured.readUs)}`);
    assert.deepEqual(
      [row.function, row.url, row.line, row.callee, row.reason, row.count],
      ['readReply', program, lineOf(program, 'the blocking read'), 'readSync', 'read', 1],
    );
    assertClose(row.us, measured.readUs, 'the read');
    assert.match(recording.report().stdout, /readReply.*slow-pipe\.js/);
  });

  measure('does not count the read as CPU time', { skip }, async () => {
    const { json } = (await slowPipe()).recording;

    assertAtMost(totalOf(json, 'readReply'), 0.1, totalOf(json, 'work'), 'readReply');
  });

  measure("keeps the event loop's wait apart", { skip }, async () => {
    const { recording, thread, measured } = await slowPipe();
    const otherBlocks = sum(recording.json.offCpu.slice(1), 'us');

    assertAtMost(otherBlocks, 0.5, measured.idleUs, 'other blocks in JavaScript');
    assertMeasured(thread.idleUs >= 0.9 * measured.idleUs, JSON.stringify(thread));
    assertMeasured(
      thread.idleUs <= thread.blockedUs - 0.9 * measured.readUs,
      JSON.stringify(thread),
    );
  });
});

describe('--off-cpu without the privilege', () => {
  const scratch = new Scratch({ ordinaryUser: true });
  const hasPrivilege = scratch.run(['ls', '/sys/kernel/tracing/events/sched']).status === 0;

  it('says what is needed', { skip: hasPrivilege && 'every user has it here' }, () => {
    const { stderr } = scratch.perfJs(['record', '--off-cpu', '--', 'true']);

    assert.match(stderr, /--off-cpu/);
    assert.match(stderr, /root|sudo|CAP_PERFMON/);
  });
});

describe('context switches', { skip }, () => {
  const slowPipe = shared(() => recordSlowPipe(nodes[0], []));

  measure("split a thread's time into running, waiting and blocked", async () => {
    const { recording, thread, measured } = await slowPipe();
    const { runningUs, waitingUs, blockedUs, samples } = thread;

    assertMeasured(blockedUs >= 0.95 * (measured.readUs + measured.idleUs), JSON.stringify(thread));
    assert.ok(runningUs + waitingUs + blockedUs <= measured.wholeUs, JSON.stringify(thread));
    assertClose(runningUs, samples * recording.json.intervalUs, 'running');
    assert.equal(recording.json.offCpu, null);
  });

  measure('give a .cpuprofile its exact idle time', async (t) => {
    const { recording, thread } = await slowPipe();
    const times = recording.perfSamples().filter(({ tid }) => tid === thread.tid);

    // The profile spans the thread's samples, and the thread's sums are cut to match.
    const span = ['--tid', `${thread.tid}`, '--time', `${times[0].time},${times.at(-1).time}`];
    const [{ waitingUs, blockedUs }] = recording.jsonWith(...span).threads;

    recording.report('--tid', `${thread.tid}`, '-o', 'app.cpuprofile');
    const { profile } = await loadInDevTools(recording.scratch.file('app.cpuprofile'));
    const { id } = profile.nodes.find(({ callFrame }) => callFrame.functionName === '(idle)');
    const idleUs = sum(profile.timeDeltas.filter((_, i) => profile.samples[i - 1] === id));

    t.diagnostic(`${idleUs} µs idle, ${waitingUs + blockedUs} off the CPU`);
    assert.ok(idleUs > PIPE_DELAY_MS * 1000);
    assertMeasured(Math.abs(idleUs - waitingUs - blockedUs) <= 3 * recording.json.intervalUs);
  });
});
