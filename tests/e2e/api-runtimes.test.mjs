// profile() in the runtimes that the agent cannot join once they have started.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { describe, it } from 'node:test';

import { Scratch, agentPath } from './lib/harness.mjs';

const PROGRAM = `
  const { profile } = require(${JSON.stringify(path.join(path.dirname(agentPath), 'node'))});

  function hot() {
    let sum = 0;
    for (let i = 0; i < 2e8; i++) sum += i % 7;
    return sum;
  }

  try {
    console.log(profile(hot).report.functions[0].name);
  } catch (error) {
    console.log(error.message);
  }
`;

const runtimes = {
  Deno: [process.env.PERFJS_TEST_DENO || 'deno', 'run', '-A'],
  Bun: [process.env.PERFJS_TEST_BUNS?.split(':')[0] || 'bun'],
};

for (const [name, command] of Object.entries(runtimes)) {
  const skip = spawnSync(command[0], ['--version']).status !== 0 && `${name} is not installed`;

  describe(`profile() in ${name}`, () => {
    const scratch = new Scratch();
    const argv = [...command, scratch.write('program.cjs', PROGRAM)];

    it('asks for the agent to be preloaded', { skip }, () => {
      assert.match(scratch.check(argv).stdout, /needs LD_PRELOAD/);
    });

    it('names the hot function once it is', { skip }, () => {
      assert.equal(scratch.check(scratch.withAgent(argv)).stdout, 'hot\n');
    });
  });
}
