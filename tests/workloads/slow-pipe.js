// Prints a line, blocks on its input, idles in the event loop and works. Then prints its pid and
// the microseconds that each took.
'use strict';

const fs = require('node:fs');
const { repeatFor } = require('./cpu-time.js');

const now = () => Number(process.hrtime.bigint()) / 1000;

function readReply() {
  const buffer = Buffer.alloc(16);
  const length = fs.readSync(0, buffer); // the blocking read
  return length;
}

function work() {
  repeatFor(100, () => Math.sin(now()));
}

fs.writeSync(1, 'ready\n');

const readStart = now();
readReply();
const readEnd = now();

setTimeout(() => {
  const idleUs = now() - readEnd;

  work();
  console.log(JSON.stringify({ pid: process.pid, readUs: readEnd - readStart, idleUs }));
}, 300);
