// Uses profile() in each way, and prints what came of it. Arguments: the package, and how many
// calls to make in a row.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

const { repeatFor } = require('./cpu-time.js');

const [packagePath, repeats] = isMainThread ? process.argv.slice(2) : workerData;

function early() {
  let hash = 1;
  for (let i = 0; i < 100; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

const callEarly = () => Array.from({ length: 1000 }, early);
if (isMainThread) repeatFor(150, callEarly);

const { profile } = require(packagePath);

function divide(divisor) {
  let sum = 1;
  for (let i = 0; i < 1e5; i++) sum = (sum + 1e9) / divisor; // the hot line
  return sum;
}

function work(ms, divisor) {
  repeatFor(ms, () => divide(divisor));
}

function leftovers() {
  return {
    descriptors: fs.readdirSync('/proc/self/fd').length,
    sharedMemory: fs.readFileSync('/proc/self/maps', 'utf8').match(/memfd/g)?.length,
    children: fs.readFileSync('/proc/thread-self/children', 'utf8'),
    files: fs.readdirSync(os.tmpdir()),
    listeners: process.listenerCount('exit'),
  };
}

async function failures() {
  const messages = [];

  try {
    profile(() => JSON.parse('{'));
  } catch (error) {
    messages.push(error.name);
  }
  await profile(() => Promise.reject(new RangeError())).catch(({ name }) => messages.push(name));
  return messages;
}

async function main() {
  work(50, 1.1);

  const results = {
    sync: profile(work, 500, 200, 1.1),
    early: profile(() => repeatFor(150, callEarly)),
    async: await profile(async () => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      work(200, 1.1);
    }),
  };

  results.before = leftovers();
  results.failures = await failures();
  for (let i = 0; i < repeats; i++) results.last = profile(() => {});
  results.after = leftovers();

  const worker = new Worker(__filename, { workerData: [packagePath] });
  results.worker = await new Promise((resolve) => worker.once('message', resolve));
  console.log(JSON.stringify(results));
}

if (isMainThread) main();
else parentPort.postMessage(profile(work, 1000, 300, 1.1));
