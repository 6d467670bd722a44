// Runs commands in interleaved rounds, and sums up what they cost.
import fs from 'node:fs';

import { Scratch, nodes } from '../e2e/lib/harness.mjs';

const HANG_LIMIT_MS = 900_000;

export const scratch = new Scratch();
export const node = nodes[0].path;
export const perfJs = scratch.command;
export const RUNS = Number(process.env.PERFJS_BENCH_RUNS ?? 21);

export function isInstalled(program) {
  return scratch.run(['sh', '-c', 'command -v "$1"', 'sh', program]).status === 0;
}

export function run(argv, options) {
  return scratch.check(argv, { timeout: HANG_LIMIT_MS, ...options });
}

/** Wall and CPU milliseconds, of all the processes that `argv` waited for, and peak megabytes. */
export function cost(argv) {
  const wrapped = ['perf', 'stat', '-x,', '-e', 'task-clock,duration_time', '-o', 'stat', '--'];

  run([...wrapped, 'time', '-f', '%M', '-o', 'memory', ...argv], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });

  const read = (name) => fs.readFileSync(scratch.file(name), 'utf8');
  const counter = (event) => Number(read('stat').match(new RegExp(`^([\\d.]+),\\w*,${event}`, 'm'))[1]);

  return {
    wall: counter('duration_time') / 1e6,
    cpu: counter('task-clock'),
    megabytes: Number(read('memory')) / 1024,
  };
}

/** For each name in `commands`, its measure in each round. The order turns, and `tidy` follows each. */
export function rounds(commands, count, tidy = () => {}, measure = cost) {
  const names = Object.keys(commands);
  const results = Object.fromEntries(names.map((name) => [name, []]));

  for (let round = 0; round < count; round++) {
    for (let i = 0; i < names.length; i++) {
      const name = names[(i + round) % names.length];

      results[name].push(measure(commands[name]));
      tidy();
    }
  }
  return results;
}

function quantile(values, fraction) {
  const sorted = [...values].sort((left, right) => left - right);

  return sorted[Math.round(fraction * (sorted.length - 1))];
}

export function median(results, field) {
  return quantile(
    results.map((result) => result[field]),
    0.5,
  );
}

/**
 * The median of what `compare` makes of the two results of each round, and its 95% confidence
 * interval. With few rounds, that is their whole range.
 */
export function paired(left, right, compare, unit) {
  const values = left.map((result, round) => compare(result, right[round]));
  const reach = Math.min(1 / Math.sqrt(values.length), 0.5);
  const [low, middle, high] = [-reach, 0, reach].map((q) => quantile(values, 0.5 + q).toFixed(1));

  return `${middle}${unit} (${low} to ${high})`;
}

export function printTable(title, heading, rows) {
  console.log(`\n### ${title}\n`);
  for (const row of [heading, heading.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
}

/** Removes the files in the scratch folder whose names match. */
export function removeFiles(pattern) {
  for (const name of fs.readdirSync(scratch.path).filter((entry) => pattern.test(entry)))
    fs.rmSync(scratch.file(name), { recursive: true });
}
