// The benchmarks, which print Markdown tables. scripts/bench runs this.
import os from 'node:os';

import { nodes } from '../e2e/lib/harness.mjs';
import { api, breadth } from './breadth.mjs';
import { latency } from './latency.mjs';
import { engines, overhead } from './overhead.mjs';
import { reports } from './reports.mjs';
import { shares } from './shares.mjs';

const SUITES = { reports, overhead, shares, latency, engines, breadth, api };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);

if (!names.every((name) => Object.hasOwn(SUITES, name))) {
  console.error(`usage: scripts/bench [${Object.keys(SUITES).join('|')}]...`);
  process.exit(2);
}

console.log(`${os.cpus().length} × ${os.cpus()[0].model}, Linux ${os.release()}, ${nodes[0].label}`);
for (const name of names) await SUITES[name]();
