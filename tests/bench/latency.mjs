// What profiling does to the clients of an HTTP server under load.
import { once } from 'node:events';

import { median, paired, printTable, run, scratch } from './measure.mjs';
import { nodeWays, program, removeOutput } from './ways.mjs';

const RUNS = 11;
const MILLISECONDS = { us: 1e-3, ms: 1, s: 1e3 };

function load(port, seconds) {
  const url = `http://127.0.0.1:${port}/items?limit=50`;
  const { stdout } = run(['wrk', '-t1', '-c8', `-d${seconds}`, '--latency', url]);
  const [, amount, unit] = stdout.match(/99%\s+([\d.]+)(\w+)/);

  return { p99: amount * MILLISECONDS[unit], rate: Number(stdout.match(/Requests\/sec:\s+([\d.]+)/)[1]) };
}

async function serveLoad(argv) {
  const server = scratch.start(argv);
  const port = parseInt(await once(server.stdout, 'data'), 10);

  load(port, 1);
  const result = load(port, 2);

  server.stdin.end();
  await once(server, 'exit');
  removeOutput();
  return result;
}

export async function latency() {
  const ways = Object.entries(nodeWays([program('server.js')]));
  const results = ways.map(() => []);

  for (let round = 0; round < RUNS; round++) {
    for (const [index, [, argv]] of ways.entries()) results[index].push(await serveLoad(argv));
  }

  const [plain, ...profiled] = results;
  const row = (title, field, digits) => [
    ...[title, median(plain, field).toFixed(digits)],
    ...profiled.map((side) => paired(side, plain, (a, b) => 100 * (a[field] / b[field] - 1), '%')),
  ];

  printTable(
    'An HTTP server under load',
    ['', ...ways.map(([name]) => name)],
    [row('Requests a second', 'rate', 0), row('99th percentile, ms', 'p99', 2)],
  );
}
