// Findings name each planted fault where its author wrote it, and a healthy program has none.
import assert from 'node:assert/strict';
import http from 'node:http';
import { it } from 'node:test';
import { isDeepStrictEqual } from 'node:util';

import { buildSync } from 'esbuild';

import {
  Recording,
  Scratch,
  assertMeasured,
  describeEachNode,
  lineOf,
  measure,
  nodes,
  shared,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { converse, ownRecord, recordCommand } from './lib/record.mjs';

const skip = whyNoPerf();

const ROUTES = ['/rules', '/weights', '/index', '/email', '/login', '/primes'];
const ROUNDS = 24; // one for each kind of rule
const MS_PER_ROUTE = 20; // in each round

const FAULTS = [
  { kind: 'megamorphic', name: 'sumWeights', file: 'catalog.ts' },
  { kind: 'allocation', name: 'buildIndex', file: 'catalog.ts' },
  { kind: 'regexp', name: 'validateEmail', file: 'users.ts' },
  { kind: 'synchronous', name: 'hashPassword', file: 'users.ts' },
];

/** Gives the milliseconds of CPU that the server spent on the request. */
function get(port, path) {
  return new Promise((resolve, reject) => {
    http
      .get({ host: '127.0.0.1', port, path }, (response) =>
        response.resume().on('end', () => resolve(Number(response.headers['cpu-ms']))),
      )
      .on('error', reject);
  });
}

// The routes get about the same CPU time, however fast or busy the machine is. /index gets more,
// because little of its collection may be on the main thread.
async function load(port) {
  const spent = new Map(ROUTES.map((route) => [route, 0]));

  for (let round = 1; round <= ROUNDS; round++) {
    await get(port, '/rules');

    for (const route of ROUTES.slice(1)) {
      while (spent.get(route) < round * MS_PER_ROUTE * (route === '/index' ? 3 : 1))
        spent.set(route, spent.get(route) + (await get(port, route)));
    }
  }
  await get(port, '/quit');
}

async function recordServer(node) {
  const scratch = new Scratch();
  const outfile = scratch.file('server.js');

  buildSync({
    entryPoints: [workload('server/main.ts')],
    bundle: true,
    minify: true,
    sourcemap: true,
    platform: 'node',
    outfile,
  });

  // Node 26's young generation is large enough to make the allocations cheap.
  const server = [node.path, '--max-semi-space-size=8', outfile];
  const { nextLine, ended } = converse(scratch, recordCommand(scratch, ['-q'], server));

  await load(Number(await nextLine()));
  assert.equal((await ended).status, 0);
  return new Recording(scratch);
}

function findingOf(json, kind, name) {
  const finding = json.findings.find((row) => row.kind === kind && row.function === name);

  assertMeasured(finding, `no ${kind} in ${name} among ${JSON.stringify(json.findings, null, 1)}`);
  return finding;
}

describeEachNode('a minified server with six faults', (node) => {
  const recording = shared(() => recordServer(node));

  for (const { kind, name, file } of FAULTS) {
    measure(`has a finding of the kind ${kind}`, { skip }, async () => {
      const { url, line } = findingOf((await recording()).json, kind, name);

      assert.ok(url.endsWith(`/server/${file}`), url);
      const planted = lineOf(workload(`server/${file}`), `// ${kind}`);

      // V8 also starts collections from the interrupt check of the loop, on the line above. Maglev,
      // in which a busy machine stays for longer, may give a whole loop one line.
      const lines = kind === 'allocation' ? [planted, planted - 1] : [planted];
      assertMeasured(lines.includes(line), `line ${line}, expected ${planted}`);
    });
  }

  measure('has a finding for the function that keeps deoptimising', { skip }, async () => {
    const { url, line } = findingOf((await recording()).json, 'deopt-loop', 'priceAfterRule');
    const source = workload('server/rules.ts');

    assert.ok(url.endsWith('/server/rules.ts'), url);
    assert.ok(line > lineOf(source, 'switch') && line < lineOf(source, 'default:'), `line ${line}`);
  });

  measure("shows the worker's hot line, and ends with the findings", { skip }, async () => {
    const { stdout } = (await recording()).report('--top', '30');
    const line = lineOf(workload('server/primes.ts'), '// worker');

    assertMeasured(new RegExp(`countPrimes .*primes\\.ts:${line}:`).test(stdout), stdout);
    assert.match(stdout.split('\n\n').at(-1), /^Findings\n +1\. [\d.]+% \(\d/);
  });
});

/** An engine that compiles late, or a slow start, can earn a finding of its own. */
function assertOnly(kinds, expected) {
  assertMeasured(isDeepStrictEqual(kinds, expected), `found [${kinds}], expected [${expected}]`);
}

const kindsIn = ({ json }) => json.findings.map(({ kind, function: name }) => `${kind} ${name}`);

const kindsOf = (flags, source) => {
  const scratch = new Scratch();
  const program = scratch.write(
    'program.js',
    `const { repeatFor } = require(${JSON.stringify(workload('cpu-time.js'))});\n${source}`,
  );

  return kindsIn(ownRecord([nodes[0].path, ...flags, program], { scratch }));
};

measure('finds a hot function that is never optimised', { skip }, () => {
  const source = `repeatFor(600, function sum() {
    let h = 0;
    for (let i = 0; i < 1e5; i++) h = (h + i) & 0xffff;
  });`;

  assertOnly(kindsOf(nodes[0].tierFlags.Ignition, source), ['unoptimized sum']);
});

measure('finds an object in dictionary mode', { skip }, () => {
  const source = `const objects = [1, 2].map((x) => ({ gone: 0, x, y: 0 }));
    for (const object of objects) delete object.gone;
    repeatFor(600, function read() {
      let sum = 0;
      for (let i = 0; i < 1e5; i++) sum += objects[i & 1].x;
      return sum;
    });`;

  assertOnly(kindsOf(nodes[0].visibleInlining, source), ['dictionary read']);
});

it('finds heavy compilation', { skip }, () => {
  const source = `let serial = 0;
    const body = 'a = a * 3 + (a >> 1);'.repeat(2000);
    repeatFor(800, function build() { new Function('a', body + serial++); });`;

  assert.ok(kindsOf([], source).includes('compilation build'));
});

describeEachNode('a healthy program', (node) => {
  measure('has no findings', { skip }, () => {
    assertOnly(kindsIn(ownRecord([node.path, workload('sleep.js')])), []);
  });
});
