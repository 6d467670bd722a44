// Deno: hot code on the main thread, in a worker and in a child process.
/* global Deno, Worker, WorkerGlobalScope, self */
const ROUNDS = 6e7;

function inMain() {
  let total = 0;
  for (let i = 0; i < ROUNDS; i++) {
    total = ((((total + i) % 1000003) + i) % 999983) % 999979; // hot line
  }
  return total;
}

function inWorker() {
  let total = 0;
  for (let i = 0; i < ROUNDS; i++) total = (total + i) % 1000003;
  return total;
}

function inChild() {
  let total = 0;
  for (let i = 0; i < ROUNDS; i++) total = (total + i) % 1000003;
  return total;
}

function match() {
  const text = 'ab'.repeat(500);
  for (let i = 0; i < 100; i++) /(a+b)+c\d/i.test(text);
}

if (typeof WorkerGlobalScope !== 'undefined') {
  self.postMessage(inWorker());
  self.close();
} else if (Deno.args[0] === 'child') {
  console.log(inChild());
} else {
  const worker = new Worker(import.meta.url, { type: 'module' });
  await new Promise((resolve) => (worker.onmessage = resolve));

  new Deno.Command(Deno.execPath(), { args: ['run', import.meta.url, 'child'] }).outputSync();
  console.log(inMain(), match());
}
