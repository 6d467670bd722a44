// Recordings from other machines and versions of perf, in $PERFJS_CORPUS, through the command.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { Recording, Scratch, sum } from './lib/harness.mjs';

const corpus = process.env.PERFJS_CORPUS && path.resolve(process.env.PERFJS_CORPUS);
const skip = !corpus && 'PERFJS_CORPUS is not set';
const reader = new Recording(new Scratch());

const input = (name) => ['-i', path.join(corpus, name)];

describe('the corpus', () => {
  it('gives the expected counts, in every format', { skip }, async (t) => {
    const rows = fs.readFileSync(path.join(corpus, 'samples.tsv'), 'utf8').trim().split('\n');

    for (const [name, count] of rows.map((row) => row.split('\t'))) {
      await t.test(name, () => {
        const json = reader.jsonWith(...input(name));

        assert.equal(sum(json.events, 'samples'), Number(count));
        assert.equal(sum(Object.values(json.tiers)), json.samples);
        assert.equal(sum(json.threads, 'samples'), json.samples);
        assert.ok(
          [json.samples, json.weight].includes(sum(reader.folded(...input(name)), 'count')),
        );
        assert.match(
          reader.report(...input(name)).stdout,
          new RegExp(`Samples +${json.samples} of`),
        );
      });
    }
  });

  it('has both kinds of core in the cycles of a hybrid CPU', { skip }, () => {
    const hybrid = input('perf_data_converter/perf.data.hybrid_topology');

    assert.match(reader.jsonWith(...hybrid).event, /^cpu_core\/cycles\S* \+ cpu_atom\/cycles/);
    assert.match(reader.jsonWith(...hybrid, '--event', 'cycles').event, /cpu_core.* \+ cpu_atom/);
    assert.match(reader.jsonWith(...hybrid, '--event', 'cpu_atom').event, /^cpu_atom\S*$/);
  });

  it('prints a few of many alike warnings, and keeps all in JSON', { skip }, () => {
    const { stdout, stderr } = reader.report(
      ...input('perf_data_converter/perf.data.throttle-3.8'),
      '--format',
      'json',
    );
    const missing = JSON.parse(stdout).warnings.filter((text) =>
      text.startsWith('no symbols for /'),
    );

    assert.ok(missing.length > 10);
    assert.ok(stderr.trim().split('\n').length <= 6, stderr);
    assert.match(stderr, /and \d+ more like that/);
  });
});
