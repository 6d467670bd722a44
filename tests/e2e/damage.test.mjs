// Files that are cut or corrupt, read under a memory cap. None of this depends on Node's version.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import {
  RECOMMENDED,
  Scratch,
  record,
  root,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();

const MEMORY_CAP_KB = 400_000;
const CPU_CAP_SECONDS = 10;
const CUTS = 16;

// Offsets in a perf.data's header, and in a sample of IP, TID, TIME, PERIOD and CALLCHAIN.
const HEADER = { size: 8, attrSize: 16, attrsOffset: 24, attrsSize: 32, data: 40, dataSize: 48 };
const SAMPLE = { time: 24, chainLength: 40 };
const RECORD_SAMPLE = 9;
const RECORD_SIZE_OFFSET = 6;
const HUGE = 0x7fff_ffff_ffff_fff8n;

const program = [process.execPath, workload('all-tiers.js')];
const withAgent = shared(() => record(program, { perf: [...RECOMMENDED, '-e', 'cpu-clock:u'] }));
const withOwnDump = shared(() =>
  record([process.execPath, '--perf-prof', workload('all-tiers.js')], {
    perf: ['-e', 'cpu-clock:u', '-k', 'mono'],
    agent: false,
  }),
);

/** Runs a report under the caps. It must end by itself, and gives `json` if it succeeds. */
function report(scratch, args = ['--format', 'json']) {
  const script = `ulimit -v ${MEMORY_CAP_KB} && ulimit -t ${CPU_CAP_SECONDS} && exec "$@"`;
  const result = scratch.run(['sh', '-c', script, 'sh', scratch.command, 'report', ...args]);

  assert.ok([0, 1].includes(result.status), `${result.signal ?? result.status}: ${result.stderr}`);
  return { ...result, json: result.stdout ? JSON.parse(result.stdout) : null };
}

/** Calls `check` with the file's content and a function that replaces it, and then restores it. */
function damage(file, check) {
  const whole = fs.readFileSync(file);

  try {
    check(whole, (content) => fs.writeFileSync(file, content));
  } finally {
    fs.writeFileSync(file, whole);
  }
}

function fileIn(folder, suffix) {
  return path.join(folder, fs.readdirSync(folder).find((name) => name.endsWith(suffix)));
}

/** The `start` and `end` of each record, given how to read a record's size. */
function records(start, end, sizeAt) {
  const found = [];

  for (let size; start < end && (size = sizeAt(start)); start += size)
    found.push({ start, end: start + size });
  return found;
}

function perfRecords(bytes) {
  const start = Number(bytes.readBigUInt64LE(HEADER.data));
  const end = start + Number(bytes.readBigUInt64LE(HEADER.dataSize));

  return records(start, end, (at) => bytes.readUInt16LE(at + RECORD_SIZE_OFFSET));
}

const perfSamples = (bytes) =>
  perfRecords(bytes).filter(({ start }) => bytes.readUInt32LE(start) === RECORD_SAMPLE);
const logRecords = (bytes) =>
  records(bytes.readUInt32LE(12), bytes.length, (at) => bytes.readUInt32LE(at));
const dumpRecords = (bytes) =>
  records(bytes.readUInt32LE(8), bytes.length, (at) => bytes.readUInt32LE(at + 4));

/** Cuts inside records from the first to the last, at different depths. */
function cutsInside(list) {
  return Array.from({ length: CUTS }, (_, i) => {
    const { start, end } = list[Math.round((i * (list.length - 1)) / (CUTS - 1))];
    return start + 1 + ((i * i) % (end - start - 1));
  });
}

function patched(bytes, method, value, offset) {
  const copy = Buffer.from(bytes);

  copy[method](value, offset);
  return copy;
}

const namedSamples = (json) => sum(json.functions, 'self');

/** Each cut keeps every sample, and names no fewer than an earlier cut. */
function checkCutsOfNames(recording, file, list, warning) {
  const { samples } = recording.json;

  damage(file, (whole, replace) => {
    let named = 0;

    for (const cut of cutsInside(list(whole))) {
      replace(whole.subarray(0, cut));
      const { json, stderr } = report(recording.scratch);

      assert.match(stderr, warning, `cut at ${cut}`);
      assert.equal(json.samples, samples);
      assert.ok(namedSamples(json) >= named, `cut at ${cut}`);
      named = namedSamples(json);
    }
    assert.ok(named > 0);
  });
}

describe('a file that is cut', { skip }, () => {
  it('perf.data gives exactly the samples before the cut', () => {
    damage(withAgent().path, (whole, replace) => {
      const samples = perfSamples(whole);

      for (const cut of [...cutsInside(samples), samples[9].end, whole.length - 1]) {
        replace(whole.subarray(0, cut));
        const { json, stderr } = report(withAgent().scratch);

        assert.match(stderr, /perf\.data is cut short/, `cut at ${cut}`);
        assert.equal(json.samples, samples.filter(({ end }) => end <= cut).length);
      }
    });
  });

  it('perf.data with no record left is refused', () => {
    damage(withAgent().path, (whole, replace) => {
      for (const cut of [0, 4, 8, 16, 103, 104, perfRecords(whole)[0].start - 1]) {
        replace(whole.subarray(0, cut));
        const { status, stderr } = report(withAgent().scratch);

        assert.equal(status, 1, `cut at ${cut}`);
        assert.match(stderr, /perf\.data is (empty|cut short|not a perf\.data)/);
      }
    });
  });

  it('a side log names what ran before the cut', () => {
    const log = fileIn(withAgent().scratch.logFolder, '.log');
    checkCutsOfNames(withAgent(), log, logRecords, /\.log is cut or damaged at byte/);
  });

  it("an engine's own jitdump names what ran before the cut", () => {
    const dump = fileIn(withOwnDump().scratch.path, '.dump');
    checkCutsOfNames(withOwnDump(), dump, dumpRecords, /\.dump is cut or damaged at byte/);
  });

  it("the agent's jitdump costs no sample its tier", () => {
    const { scratch, json: before } = withAgent();

    damage(fileIn(scratch.logFolder, '.dump'), (whole, replace) => {
      for (const cut of cutsInside(dumpRecords(whole)).slice(0, CUTS / 2)) {
        replace(whole.subarray(0, cut));
        const { json, stderr } = report(scratch);

        assert.match(stderr, /\.dump lacks some of the code/, `cut at ${cut}`);
        assert.equal(json.tiers.TurboFan, before.tiers.TurboFan);
      }
    });
  });
});

describe('a corrupt size or count', { skip }, () => {
  const idsSize = (bytes) =>
    Number(bytes.readBigUInt64LE(HEADER.attrsOffset) + bytes.readBigUInt64LE(HEADER.attrSize)) - 8;
  const inSample = (offset) => (bytes) => perfSamples(bytes)[5].start + offset;

  for (const [what, offsetIn, method, value] of [
    ["the header's size", () => HEADER.size, 'writeBigUInt64LE', HUGE],
    ["an event's size", () => HEADER.attrSize, 'writeBigUInt64LE', 0n],
    ["the events' offset", () => HEADER.attrsOffset, 'writeBigUInt64LE', HUGE],
    ["the events' size", () => HEADER.attrsSize, 'writeBigUInt64LE', HUGE],
    ["the size of an event's ids", idsSize, 'writeBigUInt64LE', HUGE],
    ["the data's offset", () => HEADER.data, 'writeBigUInt64LE', HUGE],
    ["a record's size", inSample(RECORD_SIZE_OFFSET), 'writeUInt16LE', 0],
    ["a call chain's length", inSample(SAMPLE.chainLength), 'writeBigUInt64LE', HUGE],
  ]) {
    it(`${what} in perf.data is an error`, () => {
      damage(withAgent().path, (whole, replace) => {
        replace(patched(whole, method, value, offsetIn(whole)));
        const { status, stderr } = report(withAgent().scratch);

        assert.equal(status, 1, stderr);
        assert.match(stderr, /perf\.data is (cut short or )?corrupt: /);
      });
    });
  }

  it('a time years ahead does not exhaust the memory of a .cpuprofile', () => {
    damage(withAgent().path, (whole, replace) => {
      const copy = Buffer.from(whole);

      for (const { start } of perfSamples(whole).slice(-30))
        copy.writeBigUInt64LE(1n << 60n, start + SAMPLE.time);
      replace(copy);

      const args = ['--format', 'cpuprofile', '-o', '/dev/null'];
      assert.equal(report(withAgent().scratch, args).status, 0);
    });
  });

  for (const [what, recording, folder, suffix, list, sizeOffset] of [
    ['a side log', withAgent, 'logFolder', '.log', logRecords, 0],
    ['a jitdump', withOwnDump, 'path', '.dump', dumpRecords, 4],
  ]) {
    it(`a record's size in ${what} ends it there`, () => {
      const { scratch, json: before } = recording();

      damage(fileIn(scratch[folder], suffix), (whole, replace) => {
        const { start } = list(whole)[20];

        for (const size of [1, 8, 0xffff_fff8]) {
          replace(patched(whole, 'writeUInt32LE', size, start + sizeOffset));
          const { json, stderr } = report(scratch);

          assert.ok(stderr.includes(`${suffix} is cut or damaged at byte ${start}:`), stderr);
          assert.equal(json.samples, before.samples);
        }
      });
    });
  }
});

describe('docs/troubleshooting.md', () => {
  it('is headed by messages that the source has', () => {
    const { stdout } = new Scratch().check(
      ['find', 'perf-js', 'jitdump', '-name', '*.[ch]', '-exec', 'cat', '{}', '+'],
      { cwd: root },
    );
    const source = stdout.replace(/"[\s\\]*"/g, '');
    const page = fs.readFileSync(path.join(root, 'docs', 'troubleshooting.md'), 'utf8');
    const headings = [...page.matchAll(/^### (.*)$/gm)].map((match) => match[1]);

    // A word in angle brackets varies.
    const parts = headings.flatMap((heading) => heading.match(/^`(.*)`$/)[1].split(/<\w+>/));

    assert.ok(headings.length > 0);
    assert.deepEqual(parts.filter((part) => !source.includes(part.trim())), []);
  });
});
