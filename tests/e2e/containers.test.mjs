// Processes in namespaces of their own, other users, and files that moved or changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  PLAIN,
  Recording,
  Scratch,
  measure,
  nodes,
  perfRecord,
  record,
  whyCannotProfile,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { assertCrunchIsHot, assertSameSamples, scriptSamples } from './lib/perf-script.mjs';
import { converse } from './lib/record.mjs';

const [node] = nodes;
const PROGRAM = workload('busy.js');
const PERF = ['-e', 'cpu-clock', ...PLAIN];
const MONOTONIC = [...PERF, '-k', 'mono'];

const UNSHARE = ['unshare', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const OWN_PIDS = [...UNSHARE, '--pid', '--fork', '--mount-proc'];
const OWN_CLOCK = [...UNSHARE, '--time', '--fork', '--monotonic=1000'];

function whyNot(unshare) {
  const { status, stderr } = new Scratch().run([...unshare, 'true']);
  return whyNoPerf() || (status !== 0 && stderr.trim());
}

function recordInside(unshare, args, perf = PERF) {
  const scratch = new Scratch();
  return record([...unshare, ...scratch.withAgent([node.path, ...args])], {
    perf,
    scratch,
    agent: false,
  });
}

function assertRight({ json, scratch }) {
  assertSameSamples(json, scriptSamples(scratch));
  assertCrunchIsHot(json);
}

/** Records a container with an empty `folder` of its own, and calls `check` before it ends. */
async function whileAlive(scratch, folder, argv, check) {
  const mount = ['sh', '-c', 'mount -t tmpfs none "$0" && exec "$@"', folder];
  const waiting = ['sh', '-c', 'read -r _ && exec "$@"', 'sh'];
  const container = converse(scratch, [...waiting, ...OWN_PIDS, ...mount, ...argv]);
  const attach = perfRecord([...PERF, '-p', String(container.child.pid)]);
  const perf = converse(scratch, [...attach, '--', 'sh', '-c', 'echo; cat']);

  await perf.nextLine();
  container.child.stdin.write('\n');
  await container.nextLine();
  perf.child.stdin.end();
  await perf.ended;

  try {
    check(new Recording(scratch));
  } finally {
    container.child.stdin.end();
    await container.ended;
  }
}

describe('a PID and mount namespace', { skip: whyNot(OWN_PIDS) }, () => {
  measure("has its functions named, and its workers numbered, under the host's ids", () => {
    const recording = recordInside(OWN_PIDS, [PROGRAM, '100', 'worker']);
    const busiest = recording.json.threads.slice(0, 3);

    assertRight(recording);
    assert.deepEqual(recording.json.warnings, []);
    assert.deepEqual(busiest.map(({ contextIndex }) => contextIndex).sort(), [0, 1, 2]);
  });

  measure('has a jitdump that is named after another pid', () => {
    const recording = record([...OWN_PIDS, node.path, '--perf-prof', PROGRAM, '200'], {
      perf: MONOTONIC,
      agent: false,
    });

    assert.ok(fs.existsSync(recording.scratch.file('jit-1.dump')));
    assertRight(recording);
  });

  measure('has its private log read while it lives, and missed afterwards', async () => {
    const scratch = new Scratch();
    fs.mkdirSync(scratch.logFolder, { mode: 0o700 });

    const argv = scratch.withAgent([node.path, PROGRAM, '200', 'wait']);
    await whileAlive(scratch, scratch.logFolder, argv, assertRight);
    assert.match(new Recording(scratch).json.warnings.join(), /is missing from .*--jit-dir/);
  });

  measure('has its private perf map read while it lives', async (t) => {
    if ([node.path, PROGRAM].some((file) => file.startsWith('/tmp/')))
      return t.skip('a private /tmp would hide the program');

    const argv = [node.path, '--perf-basic-prof', PROGRAM, '200', 'wait'];
    await whileAlive(new Scratch(), '/tmp', argv, assertRight);
  });
});

describe('a time namespace', { skip: whyNot(OWN_CLOCK) }, () => {
  measure("has its log's times related to the recording's", () => {
    for (const perf of [PERF, MONOTONIC])
      assertRight(recordInside(OWN_CLOCK, [PROGRAM, '150'], perf));
  });

  measure('has its jitdump used without times', () => {
    assertRight(
      record([...OWN_CLOCK, node.path, '--perf-prof', PROGRAM, '200'], {
        perf: MONOTONIC,
        agent: false,
      }),
    );
  });
});

describe('another user', { skip: process.getuid() !== 0 && 'only root can be two users' }, () => {
  measure("reports as root on an ordinary user's recording", (t) => {
    const scratch = new Scratch({ ordinaryUser: true });
    const why = whyCannotProfile(scratch, node);
    if (why) return t.skip(why);

    const { path } = record([node.path, scratch.copy(PROGRAM), '150'], { scratch });
    assertCrunchIsHot(new Recording(new Scratch()).jsonWith('-i', path));
  });

  measure(
    "needs a copy of root's log, and finds it beside the recording",
    { skip: whyNoPerf() },
    () => {
      const roots = record([node.path, PROGRAM, '150']);
      const reader = new Recording(new Scratch({ ordinaryUser: true }));

      reader.scratch.copy(roots.path);
      assert.match(reader.json.warnings.join(), /Permission denied.*--jit-dir/);

      roots.scratch.check(['cp', '-r', 'logs', `${reader.path}.jit`]);
      roots.scratch.check(['chmod', '-R', 'a+rX', `${reader.path}.jit`]);
      assertCrunchIsHot(reader.jsonWith());
    },
  );
});

describe('a binary that is written over', { skip: whyNoPerf() }, () => {
  for (const [title, options] of [
    ['build ids', ['--buildid-mmap']],
    ['no build ids', ['-B']],
  ]) {
    it(`gives no names to a recording with ${title}`, () => {
      const scratch = new Scratch();
      const build = (name) => {
        const source = `void ${name}(void) { for (volatile int i = 0; i < 1e8; i++); } int main() { ${name}(); }`;

        scratch.check(['cc', '-o', 'built', scratch.write('program.c', source)]);
        fs.writeFileSync(scratch.file('program'), fs.readFileSync(scratch.file('built')), {
          mode: 0o755,
        });
      };
      const names = (json) =>
        json.native.map(({ name }) => name).filter((name) => /^spin_/.test(name));

      build('spin_before');
      const recording = record(['./program'], {
        perf: [...PERF, ...options],
        agent: false,
        scratch,
      });
      assert.deepEqual(names(recording.jsonWith()), ['spin_before']);

      build('spin_after');
      assert.deepEqual(names(recording.json), []);
      assert.match(recording.json.warnings.join(), /program: it has changed since the recording/);
    });
  }
});
