// What V8 itself says about a program, without the agent.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import { Scratch } from './scratch.mjs';

const LISTING_LINE = /@ +(\d+) : (?:[0-9a-f]{2} )+ *([A-Z]\w*)/g;

/** The bytecodes of the function called `name`, as `{offset, opcode}`, from --print-bytecode. */
export function printedBytecodes(node, args, name) {
  const flags = ['--print-bytecode', `--print-bytecode-filter=${name}`];
  const scratch = new Scratch();

  // Node makes a pipe non-blocking, and V8 then drops some of its output.
  const listing = fs.openSync(scratch.file('listing'), 'w');
  scratch.check([node.path, ...flags, ...args], { stdio: ['ignore', listing, 'pipe'] });
  fs.closeSync(listing);

  const matches = [...fs.readFileSync(scratch.file('listing'), 'utf8').matchAll(LISTING_LINE)];
  assert.ok(matches.length > 0, `V8 printed no bytecode for ${name}`);
  return matches.map(([, offset, opcode]) => ({ offset: Number(offset), opcode }));
}

/**
 * Pairs each of `ours` with the nearest of `theirs`, if that is under `nearUs` away. Both are in
 * order of `time`, in microseconds.
 *
 * V8 samples by the wall clock, from a thread that can go without a CPU for 10 ms and that tends to
 * get one when a collection makes the main thread wait. So its counts are no shares of CPU time,
 * and a sample says nothing about the gap around it.
 */
export function pairByTime(ours, theirs, nearUs) {
  let next = 0;

  return ours.flatMap((sample) => {
    const distance = (index) => Math.abs(theirs[index].time - sample.time);

    while (next + 1 < theirs.length && distance(next + 1) <= distance(next)) next++;
    return distance(next) < nearUs ? [[sample, theirs[next]]] : [];
  });
}

/**
 * Counts, from --log-code, how often code of the functions whose names match `pattern` was `moved`,
 * and how often it was created where that of another such function had been (`replaced`).
 */
export function codeTurnover(node, args, pattern) {
  const flags = ['--log-code', '--no-logfile-per-isolate', '--logfile=v8.log'];
  const scratch = new Scratch();
  scratch.check([node.path, ...flags, ...args]);

  const codes = [];
  const turnover = { moved: 0, replaced: 0 };

  for (const line of fs.readFileSync(scratch.file('v8.log'), 'utf8').split('\n')) {
    const [event, ...fields] = line.split(',');

    if (event === 'code-creation' && pattern.test(fields[5])) {
      const [start, size] = [Number(fields[3]), Number(fields[4])];
      const overlaps = (code) => code.start < start + size && start < code.start + code.size;

      if (codes.some((code) => code.name !== fields[5] && overlaps(code))) turnover.replaced++;
      codes.push({ name: fields[5], start, size });
    } else if (event === 'code-move') {
      const code = codes.findLast(({ start }) => start === Number(fields[0]));
      if (!code) continue;

      code.start = Number(fields[1]);
      turnover.moved++;
    }
  }
  return turnover;
}
