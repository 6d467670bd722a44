// What profiling does to the clients of an HTTP server under load.
import { once } from 'node:events';

import { median, printTable, run, scratch } from './measure.mjs';
import { nodeWays, program, removeOutput } from './ways.mjs';

const RUNS = 5;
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
  const result = load(port, 3);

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

  printTable(
    'An HTTP server under load',
    ['', ...ways.map(([name]) => name)],
    [
      ['Requests a second', ...results.map((result) => median(result, 'rate').toFixed(0))],
      ['99th percentile', ...results.map((result) => `${median(result, 'p99').toFixed(2)} ms`)],
    ],
  );
}
