// For the HTML report: two phases on the main thread, a worker, and text that looks like markup.
const { isMainThread, Worker } = require('node:worker_threads');

const MARKUP = '</script><img src=x onerror=window.ran=1>';

function neverCalled() {
  return 'text of a function without samples';
}

function crunch(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum += Math.sqrt(i) % 7; // <!-- <script> </script><img src=x>
  return sum;
}

function spend(ms) {
  const start = process.cpuUsage().user;
  while (process.cpuUsage().user - start < ms * 1000) crunch(200000);
}

function firstPhase() {
  spend(400);
}

function inWorker() {
  spend(150);
}

const secondPhase = {
  '</script><img src=x onerror=window.ran=1>'() {
    spend(250);
  },
}[MARKUP];

if (isMainThread) {
  firstPhase();
  secondPhase();
  new Worker(__filename);
} else {
  inWorker();
}

module.exports = { neverCalled };
