// Made-up .cpuprofiles: the ways to hand one over, and what is found in them.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { Scratch, commandPath } from './lib/harness.mjs';

const COLLECTOR = '(garbage collector)';
const REPORT = ['report', '--format', 'json', '-i'];

/** Each node is `[name, hits, ...ids of children]`, with ids from 1. A hit lasts 1 ms. */
function cpuprofile(...rows) {
  const nodes = rows.map(([functionName, hitCount, ...children], index) => ({
    id: index + 1,
    callFrame: { functionName, url: functionName.startsWith('(') ? '' : '/app.js', lineNumber: 4 },
    hitCount,
    children,
  }));

  const hits = nodes.reduce((total, node) => total + node.hitCount, 0);

  return JSON.stringify({ nodes, startTime: 0, endTime: hits * 1000 });
}

describe('a .cpuprofile on standard input', () => {
  const scratch = new Scratch();

  // Longer than a pipe's buffer.
  const text = `\ufeff${cpuprofile(['(root)', 0, 2], ['work', 7])}`.padEnd(200_000);
  const shell = (script) => scratch.check(['sh', '-c', script, 'sh', commandPath, ...REPORT, '-']);

  const ways = {
    'a file': () => shell('"$@" < profile'),
    'a pipe': () => shell('cat profile | "$@"'),
    'a socket': () => scratch.check([commandPath, ...REPORT, '-'], { input: text }),
  };

  scratch.write('profile', text);
  for (const [way, report] of Object.entries(ways)) {
    it(`is read from ${way}`, () => {
      const rows = JSON.parse(report().stdout).functions.map(({ name, self }) => [name, self]);

      assert.deepEqual(rows, [['work', 7]]);
    });
  }

  it('is named in an error', () => {
    const { status, stderr } = scratch.run([commandPath, ...REPORT, '-'], { input: '{}' });

    assert.equal(status, 1);
    assert.match(stderr, /standard input is JSON, but not a valid \.cpuprofile/);
  });
});

describe('collection that is mostly charged to no line', () => {
  function findings(charged) {
    const scratch = new Scratch();
    const text = cpuprofile(
      ['(root)', 0, 2, 4],
      ['allocate', 0, 3],
      [COLLECTOR, charged],
      [COLLECTOR, 100_000],
    );

    const { stdout } = scratch.check([commandPath, ...REPORT, scratch.write('profile', text)]);

    return JSON.parse(stdout).findings.map((finding) => [finding.kind, finding.function]);
  }

  it('makes no finding of a line that costs next to nothing', () => {
    assert.deepEqual(findings(20), []);
  });

  it("counts a costly line with its part of the collector's other threads", () => {
    assert.deepEqual(findings(1000), [['allocation', 'allocate']]);
  });
});
