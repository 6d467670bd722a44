// A .cpuprofile shows the right times and lines in Chrome DevTools.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { loadInDevTools } from './lib/devtools.mjs';
import {
  assertAtLeast,
  assertMeasured,
  describeEachNode,
  lineOf,
  measure,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();
const program = workload('sleep.js');

function assertAbout(actual, expected, what) {
  assertMeasured(
    actual > 0.6 * expected && actual < 1.4 * expected,
    `${what}: ${actual} ms, expected about ${expected}`,
  );
}

describeEachNode('a .cpuprofile', (node) => {
  const devTools = shared(() => {
    const recording = record([node.path, ...node.visibleInlining, program]);
    recording.report('-o', 'app.cpuprofile');
    return loadInDevTools(recording.scratch.file('app.cpuprofile'));
  });

  const nodesOfSpin = async () =>
    (await devTools()).profile.nodes.filter(({ callFrame }) => callFrame.functionName === 'spin');

  for (const view of ['model', 'panel']) {
    measure(`shows a sleep as idle time in DevTools' ${view}`, { skip }, async () => {
      const times = (await devTools())[view];

      assertAbout(times.get('beforeSleep'), 100, 'beforeSleep');
      assertAbout(times.get('afterSleep'), 200, 'afterSleep');
      if (view === 'model')
        assertMeasured(times.get('(idle)') > 900, `idle for ${times.get('(idle)')} ms`);
    });
  }

  it('places a function at its definition, counting from 0', { skip }, async () => {
    const [{ callFrame }] = await nodesOfSpin();

    assert.equal(callFrame.url, pathToFileURL(program).href);
    assert.equal(callFrame.lineNumber, lineOf(program, 'function spin') - 1);
    assert.equal(callFrame.columnNumber, 'function spin'.length);
    assert.match(callFrame.scriptId, /^[1-9]\d*$/);
  });

  measure('has positionTicks on the hot line, counting from 1', { skip }, async () => {
    const spins = await nodesOfSpin();
    const ticks = spins.flatMap(({ positionTicks = [] }) => positionTicks);
    const onHotLine = ticks.filter(({ line }) => line === lineOf(program, 'the hot line'));

    assertAtLeast(sum(onHotLine, 'ticks'), 0.8, sum(spins, 'hitCount'), 'ticks on the hot line');
  });
});
