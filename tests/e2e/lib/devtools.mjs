// Judges a .cpuprofile by the rules of its strictest consumers, and by loading it into the model
// and the Performance panel of Chrome DevTools.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import '@paulirish/trace_engine/analyze-trace.mjs'; // installs the DOMRect polyfill
import { CPUProfileDataModel } from '@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js';
import { SamplesIntegrator } from '@paulirish/trace_engine/models/trace/helpers/SamplesIntegrator.js';

function checkSamples({ samples, timeDeltas, startTime, endTime }) {
  assert.equal(samples.length, timeDeltas.length, 'one delta per sample');
  assert.ok(samples.length >= 2, 'at least two samples');
  assert.ok(
    timeDeltas.every((delta) => Number.isInteger(delta) && delta >= 0),
    'deltas are integers >= 0',
  );
  assert.ok(
    timeDeltas.reduce((time, delta) => time + delta, startTime) <= endTime,
    'endTime covers the last sample',
  );
}

function checkNodes({ nodes, samples }) {
  assert.equal(nodes[0].callFrame.functionName, '(root)');

  const hits = new Map();
  for (const id of samples) hits.set(id, (hits.get(id) ?? 0) + 1);

  const reached = new Set([nodes[0].id]);
  for (const { id, children = [], callFrame, hitCount = 0, positionTicks = [] } of nodes) {
    assert.ok(id >= 1 && id <= nodes.length, 'ids are dense, from 1');
    assert.ok(reached.has(id), 'a parent precedes its children');

    for (const child of children) {
      assert.ok(!reached.has(child), 'one parent per node');
      reached.add(child);
    }

    for (const field of ['functionName', 'url', 'scriptId'])
      assert.equal(typeof callFrame[field], 'string', field);
    for (const field of ['lineNumber', 'columnNumber'])
      assert.ok(Number.isInteger(callFrame[field]), field);
    assert.equal(hitCount, hits.get(id) ?? 0, 'hitCount equals the count in samples');
    assert.ok(
      positionTicks.every(({ line }) => line >= 1),
      'positionTicks lines are 1-based',
    );
  }

  assert.ok(
    samples.every((id) => reached.has(id)),
    'every sample names a node',
  );
}

function addTime(times, { functionName }, ms) {
  times.set(functionName, (times.get(functionName) ?? 0) + ms);
}

function modelTimes(profile) {
  const times = new Map();
  for (const node of new CPUProfileDataModel(profile).nodes())
    addTime(times, node.callFrame, node.total);
  return times;
}

// What the Performance panel does with a dropped file.
async function panelTimes(profile) {
  const { TraceModel } = await import('@paulirish/trace_engine/models/trace/trace.js');
  const { traceEvents } = SamplesIntegrator.createFakeTraceFromCpuProfile(profile, 1);
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(traceEvents, { metadata: { dataOrigin: 'CPUProfile' } });

  const times = new Map();
  for (const [entry] of model.parsedTrace().data.Samples.entryToNode)
    addTime(times, entry.callFrame, entry.dur / 1000);
  return times;
}

/**
 * Asserts that the file is valid. Returns the `profile`, and the total milliseconds per function
 * name as the `model` counts them (from hit counts) and as the `panel` does (from the timeline).
 * A recursive function counts once per frame.
 */
export async function loadInDevTools(file) {
  // Every consumer changes its input.
  const load = () => JSON.parse(fs.readFileSync(file, 'utf8'));
  const profile = load();

  checkSamples(profile);
  checkNodes(profile);
  return { profile, model: modelTimes(load()), panel: await panelTimes(load()) };
}
