// An HTTP server with six planted faults, one for each route. A comment marks each guilty line.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Worker, isMainThread, parentPort } from 'node:worker_threads';

import { buildIndex, sumWeights } from './catalog';
import { countPrimes } from './primes';
import { applyRules } from './rules';
import { hashPassword, validateEmail } from './users';

function serve(): void {
  const worker = new Worker(__filename);

  const routes: Record<string, () => unknown> = {
    '/rules': applyRules,
    '/weights': sumWeights,
    '/index': buildIndex,
    '/email': () => validateEmail(`${'a'.repeat(27)}!`),
    '/login': () => hashPassword('hunter2'),
    '/primes': () =>
      new Promise((resolve) => worker.once('message', resolve).postMessage(150_000)),
  };

  const server = createServer(async (request, response) => {
    if (request.url === '/quit') return response.end(() => process.exit(0));

    const start = process.cpuUsage();
    const result = await routes[request.url!]();
    const { user, system } = process.cpuUsage(start);

    return response.setHeader('cpu-ms', (user + system) / 1000).end(String(result));
  });

  server.listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
}

if (isMainThread) serve();
else parentPort!.on('message', (limit: number) => parentPort!.postMessage(countPrimes(limit)));
