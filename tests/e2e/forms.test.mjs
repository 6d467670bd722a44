// Each form of perf.data gives the samples that perf script finds in it. The forms do not depend on
// Node, so only the first is used.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  PLAIN,
  Recording,
  Scratch,
  assertAtLeast,
  assertAtMost,
  assertMeasured,
  functionRow,
  measure,
  nodes,
  perfRecord,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import {
  assertCrunchIsHot,
  assertSameSamples,
  lostSamples,
  scriptSamples,
} from './lib/perf-script.mjs';
import { FEATURE, RECORD, rewrite, withFeature, words } from './lib/pipe-records.mjs';
import { converse } from './lib/record.mjs';

const skip = whyNoPerf();
const busy = (ms = 150, ...args) => [nodes[0].path, workload('busy.js'), String(ms), ...args];

const CLOCK = ['-e', 'cpu-clock'];
const CHAINS = [...CLOCK, ...PLAIN];

// perf's own ring holds only eight such samples, and drops mappings too when it is full.
const dwarf = (size) => [
  ...CLOCK,
  '-F',
  '999',
  '-m',
  '1024',
  '--user-callchains',
  `--call-graph=dwarf,${size}`,
];

function recordToPipe(perf, argv = busy()) {
  const scratch = new Scratch();
  const command = [...perfRecord([...perf, '-o', '-']), '--', ...scratch.withAgent(argv)];

  return new Recording(
    scratch,
    scratch.check(['sh', '-c', '"$@" | cat >perf.data', 'sh', ...command]),
  );
}

function assertRight(recording, json = recording.json) {
  assertSameSamples(json, scriptSamples(recording.scratch));
  assertCrunchIsHot(json);
}

function assertWarns(json, pattern) {
  assert.match(json.warnings.join('\n'), pattern);
}

const isLabel = (frame) => ['(truncated)', '(caller lost)'].includes(frame);
const frameCount = (stacks) =>
  sum(stacks.map(({ frames, count }) => count * frames.filter((frame) => !isLabel(frame)).length));

describe('a form that perf records', { skip }, () => {
  const FORMS = {
    'no call graph': CLOCK,
    'frame pointers': CHAINS,
    'a fixed period': [...CHAINS, '-c', '250000'],
    'the monotonic clock and CPU numbers': [...CHAINS, '-k', 'mono', '--sample-cpu'],
    DWARF: dwarf(65528),
    '-z': [...CHAINS, '-z'],
    '--threads': [...CHAINS, '--threads'],
    '--threads with -z': [...CHAINS, '--threads', '-z'],
    '--buildid-mmap': [...CHAINS, '--buildid-mmap'],
    '--stat': [...CHAINS, '-s'],
  };

  for (const [title, perf] of Object.entries(FORMS)) {
    measure(title, () => {
      const recording = record(busy(), { perf });

      assertRight(recording);
      assert.deepEqual(recording.json.warnings, []);
    });
  }

  it('has stacks as deep as perf script finds', () => {
    const [node, ...args] = busy();
    const recording = record([node, '--no-opt', '--no-sparkplug', ...args], { perf: CHAINS });
    const theirs = sum(scriptSamples(recording.scratch, 'perf.data', { depths: true }), 'depth');
    const ours = frameCount(recording.folded());

    // A frameless handler gains its function, and debris at the root is dropped.
    assert.ok(Math.abs(ours - theirs) <= 2 * recording.json.samples, `${ours} for ${theirs}`);
  });

  measure('pipe mode, from a file and from standard input', () => {
    for (const perf of [CHAINS, [...CHAINS, '-z']]) {
      const recording = recordToPipe(perf);
      const { scratch } = recording;
      const pipeline = 'cat perf.data | "$0" report -i - --format json';

      assertRight(recording);
      assert.deepEqual(
        JSON.parse(scratch.check(['sh', '-c', pipeline, scratch.command]).stdout),
        recording.json,
      );
    }
  });

  measure('several events, each weighted by its periods', () => {
    const recording = record(busy(), { perf: ['-e', 'page-faults', ...CHAINS] });
    const faults = recording.jsonWith('--event', 'page-faults');

    assertRight(recording);
    assertSameSamples(faults, scriptSamples(recording.scratch));
    assert.ok(faults.weight > faults.samples);
    assert.equal(sum(recording.folded('--event', 'page-faults'), 'count'), faults.weight);
    assert.match(
      recording.report().stdout,
      new RegExp(`Left out +${faults.samples} of page-faults`),
    );
  });

  measure('events with different fields', () => {
    const events = 'cpu-clock/call-graph=fp/,page-faults/call-graph=no,period=10/';
    const recording = record(busy(), { perf: ['--user-callchains', '-e', events] });
    const faults = recording.jsonWith('--event', 'page-faults');

    assertRight(recording);
    assert.equal(faults.weight, 10 * faults.samples);
  });

  it('a default event without samples', () => {
    const { json } = record(busy(1), { perf: ['-e', 'cpu-clock/period=9000000000/,page-faults'] });

    assert.equal(json.samples, 0);
    assertWarns(json, /has no samples, but page-faults\S* has \d+\. Choose it with --event/);
  });

  measure('a group with sample reads', () => {
    const recording = record(busy(), { perf: [...PLAIN, '-e', '{cpu-clock,page-faults}:S'] });

    assertRight(recording);
    assertSameSamples(
      recording.jsonWith('--event', 'page-faults'),
      scriptSamples(recording.scratch),
    );
  });

  it('a tracepoint', (t) => {
    const scratch = new Scratch();
    const mount = 'mount -t tracefs nodev /sys/kernel/tracing && exec "$@"';
    const withTracefs = ['unshare', '-m', 'sh', '-c', mount, 'sh'];
    const perf = perfRecord(['-g', '-e', 'raw_syscalls:sys_enter']);

    if (scratch.run([...withTracefs, ...perf, 'true']).status !== 0)
      return t.skip('tracepoints need root and tracefs');

    const { json } = new Recording(
      scratch,
      scratch.check([...withTracefs, ...perf, ...scratch.withAgent(busy())]),
    );
    assertSameSamples(json, scriptSamples(scratch));
    assert.ok(functionRow(json, 'drive').total > 0);
  });

  measure('-p', async () => {
    const scratch = new Scratch();
    const program = `function late() { require(${JSON.stringify(workload('busy.js'))}); process.exit(); }
      process.stdin.on('data', late);
      console.log('ready');`;
    const { child, nextLine } = converse(
      scratch,
      scratch.withAgent([nodes[0].path, scratch.write('late.js', program), '200']),
    );
    await nextLine();

    // perf starts its command once it has attached.
    const perf = converse(scratch, [
      ...perfRecord([...CHAINS, '-p', String(child.pid)]),
      '--',
      'sh',
      '-c',
      'echo; cat',
    ]);
    await perf.nextLine();
    child.stdin.write('\n');
    await once(child, 'exit');
    perf.child.stdin.end();
    await perf.ended;

    assertRight(new Recording(scratch));
  });

  measure('--switch-output', () => {
    const recording = record(busy(1000), { perf: [...CHAINS, '-m', '16', '--switch-output=150K'] });
    const parts = fs
      .readdirSync(recording.scratch.path)
      .filter((name) => /^perf\.data\.\d+$/.test(name))
      .sort();

    // The first part has Node's start, and the last its end.
    assertMeasured(parts.length >= 3, `only ${parts.length} parts`);
    for (const part of parts.slice(0, -1))
      assertSameSamples(recording.jsonWith('-i', part), scriptSamples(recording.scratch, part));
    assertCrunchIsHot(recording.jsonWith('-i', parts.at(-2)));
  });

  measure('lost samples', () => {
    // The program stops perf, its parent, so that the ring overflows.
    const script = 'kill -STOP $PPID; "$@"; kill -CONT $PPID; "$@"';
    const scratch = new Scratch();
    const { json } = record(['sh', '-c', script, 'sh', ...scratch.withAgent(busy(100))], {
      perf: [...CHAINS, '-m', '16'],
      scratch,
      agent: false,
    });
    const lost = lostSamples(scratch);

    assertSameSamples(json, scriptSamples(scratch));
    assert.equal(json.quality.lost, lost);
    assertMeasured(lost > 0, 'perf tells of no loss');
  });

  measure('a recording whose perf was killed', () => {
    const scratch = new Scratch();
    const script = '"$@"; kill -KILL $PPID';
    scratch.run([
      ...perfRecord([...CHAINS, '-m', '16']),
      'sh',
      '-c',
      script,
      'sh',
      ...scratch.withAgent(busy(300)),
    ]);

    const { json } = new Recording(scratch);
    assertWarns(json, /is unfinished, because perf was killed/);
    assertCrunchIsHot(json);

    // perf script reads it once the header has the size of the data.
    const [DATA_OFFSET, DATA_SIZE, FEATURES, HEADER_END] = [40, 48, 72, 104];
    const bytes = fs.readFileSync(scratch.file('perf.data'));
    const start = Number(bytes.readBigUInt64LE(DATA_OFFSET));
    const sizeAt = (at) => (at + 8 <= bytes.length ? bytes.readUInt16LE(at + 6) : Infinity);
    let end = start;

    while (end + sizeAt(end) <= bytes.length) end += sizeAt(end);
    bytes.writeBigUInt64LE(BigInt(end - start), DATA_SIZE);
    scratch.write('mended.data', bytes.fill(0, FEATURES, HEADER_END));
    assertSameSamples(
      json,
      scriptSamples(scratch, 'mended.data').map((sample) => ({ ...sample, event: json.event })),
    );
  });

  it('--per-thread, which has no timestamps', () => {
    const { json, scratch } = record(busy(), { perf: [...CHAINS, '--per-thread'] });

    assertSameSamples(json, scriptSamples(scratch, 'perf.data', { hasTimes: false }));
    assertWarns(json, /has no timestamps/);
    assert.match(scratch.perfJs(['report', '--time', '+0,+1']).stderr, /--time cannot select/);
  });

  it('--overwrite, which loses mappings', () => {
    const { json, scratch } = record(busy(), { perf: [...CHAINS, '--overwrite', '-m', '16'] });

    assertSameSamples(json, scriptSamples(scratch));
    assertWarns(json, /--overwrite, which loses/);
  });

  it('DWARF with too little stack', () => {
    assert.match(record(busy(), { perf: dwarf(512) }).report().stdout, /too little of each stack/);
  });
});

describe('a recording without build ids', { skip }, () => {
  const recording = shared(() => recordToPipe(dwarf(32768), busy(200, 'clock')));

  measure("unwinds through the running kernel's vdso", () => {
    const { json } = recording();

    assert.deepEqual(json.warnings, []);
    assert.ok(json.native.some(({ module }) => module === '[vdso]'));
    assertAtMost(json.quality.callerLost, 0.05, json.samples, 'callerLost');
    assertAtLeast(functionRow(json, 'readClock').total, 0.3, json.samples, 'readClock');
  });

  it("leaves another kernel's vdso alone", () => {
    const { scratch, path } = recording();

    scratch.write('other.data', rewrite(path, withFeature(FEATURE.KERNEL_RELEASE, '5.4.0-other')));
    assertWarns(recording().jsonWith('-i', 'other.data'), /no symbols for \[vdso\]/);
  });

  it("does not unwind another architecture's stacks", () => {
    const { scratch, path, json } = recording();
    scratch.write('arm.data', rewrite(path, withFeature(FEATURE.ARCHITECTURE, 'aarch64')));

    const arm = recording().jsonWith('-i', 'arm.data');
    assert.equal(arm.samples, json.samples);
    assertWarns(arm, /from aarch64, whose stacks perf-js cannot unwind/);
    assert.ok(!arm.functions.some(({ name, total, self }) => name === 'drive' && total > self));
  });
});

describe('a form that is built from a recording', { skip }, () => {
  const original = shared(() => recordToPipe(CHAINS));

  // The offsets in a sample of CHAINS. In pipe mode an id follows the time.
  const [THREAD, TIME, ID, PERIOD, CHAIN_LENGTH, CHAIN] = [8, 16, 24, 32, 40, 48];

  function rewritten(change, recording = original()) {
    const scratch = new Scratch();
    const result = new Recording(scratch);

    scratch.write('perf.data', rewrite(recording.path, change));
    assertRight(recording, result.json);
    return result;
  }

  for (const size of [96, 112, 136, 256]) {
    measure(`attributes of ${size} bytes`, () => {
      const result = rewritten(({ type, body }) => {
        if (type !== RECORD.ATTR) return undefined;

        const oldSize = body.readUInt32LE(4);
        const attr = Buffer.concat([body.subarray(0, oldSize)], size);
        attr.writeUInt32LE(size, 4);
        return { type, body: Buffer.concat([attr, body.subarray(oldSize)]) };
      });

      assert.deepEqual(result.json, original().json);
    });
  }

  measure('the second type of compressed record', () => {
    const recording = recordToPipe([...CHAINS, '-z']);
    const PIECE = 4001;

    rewritten(({ type, body }) => {
      if (type === RECORD.COMPRESSED2) return { type, body };
      if (type !== RECORD.COMPRESSED) return undefined;

      return Array.from({ length: Math.ceil(body.length / PIECE) }, (_, i) => {
        const piece = body.subarray(i * PIECE, (i + 1) * PIECE);
        return {
          type: RECORD.COMPRESSED2,
          body: Buffer.concat([words(piece.length), piece], 8 + 8 * Math.ceil(piece.length / 8)),
        };
      });
    }, recording);
  });

  measure('deferred call chains', () => {
    const [CONTEXT_USER, CONTEXT_USER_DEFERRED] = [words(-512), words(-640)];
    const CHAIN_LIMIT = 127;
    let cookie = 0;

    const result = rewritten(({ type, misc, body }) => {
      const user = type === RECORD.SAMPLE ? body.lastIndexOf(CONTEXT_USER) : -1;
      if (user < CHAIN || user % 8) return undefined;

      // A deferred chain has a limit of its own, so one that the kernel cut would seem whole.
      if (body.readUInt32LE(CHAIN_LENGTH) >= CHAIN_LIMIT) return undefined;

      const [kernel, frames] = [body.subarray(CHAIN, user), body.subarray(user + 8)];
      const start = [body.subarray(0, CHAIN_LENGTH), words(kernel.length / 8 + 2), kernel];
      return [
        { type, misc, body: Buffer.concat([...start, CONTEXT_USER_DEFERRED, words(++cookie)]) },
        {
          type: RECORD.CALLCHAIN_DEFERRED,
          body: Buffer.concat([
            words(cookie, frames.length / 8),
            frames,
            body.subarray(THREAD, PERIOD),
          ]),
        },
      ];
    });

    assert.deepEqual(result.folded(), original().folded());
  });

  measure('throttled samples', () => {
    let count = 0;

    const { json } = rewritten((record) => {
      if (record.type !== RECORD.SAMPLE || ++count > 3) return undefined;

      const parts = [
        record.body.subarray(TIME, PERIOD),
        record.body.subarray(ID, PERIOD),
        record.body.subarray(THREAD, PERIOD),
      ];
      return [record, { type: RECORD.THROTTLE, body: Buffer.concat(parts) }];
    });

    assert.equal(json.quality.throttled, original().json.quality.throttled + 3);
  });

  measure("another architecture's call chains, which stay as they are", () => {
    const { json } = rewritten(withFeature(FEATURE.ARCHITECTURE, 'aarch64'));

    assert.equal(json.quality.callerLost, 0);
  });
});

describe('a filter', { skip }, () => {
  const recording = shared(() =>
    record([nodes[0].path, workload('family.js')], { perf: [...CHAINS, '-z', '-F', '999'] }),
  );
  const samples = shared(() => scriptSamples(recording().scratch));

  it('selects a process or a thread', () => {
    for (const field of ['pid', 'tid']) {
      const busiest = recording().json.threads.slice(0, 3);

      for (const id of new Set(busiest.map((thread) => thread[field])))
        assertSameSamples(
          recording().jsonWith(`--${field}`, String(id)),
          samples().filter((sample) => sample[field] === id),
        );
    }
  });

  it("selects by perf script's times", () => {
    const [start, end] = [samples()[100].time, samples()[300].time];

    assertSameSamples(recording().jsonWith('--time', `${start},${end}`), samples().slice(100, 301));
  });

  it('says when it leaves no samples', () => {
    for (const filter of [
      ['--pid', '4194305'],
      ['--tid', '4194305'],
      ['--time', '+1000,'],
    ])
      assert.match(
        recording().report(...filter).stderr,
        /the filters leave none of the \d+ samples/,
      );
  });
});
