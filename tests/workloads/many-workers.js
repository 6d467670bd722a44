// Starts N workers at once, which compile without end, and terminates each at a different stage.
'use strict';

const { Worker, isMainThread, parentPort } = require('node:worker_threads');

function compileForever() {
  for (let i = 0; ; i++) {
    new Function('x', `return x + ${i}`)(i);
    if (i === 20) parentPort.postMessage('compiling');
  }
}

if (isMainThread) {
  const endings = Array.from({ length: Number(process.argv[2]) }, (_, i) => {
    const worker = new Worker(__filename);

    if (i % 4 === 0) setTimeout(() => worker.terminate(), i);
    else worker.once(i % 4 === 1 ? 'online' : 'message', () => worker.terminate());
    return new Promise((resolve) => worker.on('exit', resolve));
  });

  Promise.all(endings).then(({ length }) => console.log(`${length} ended`));
} else {
  compileForever();
}
