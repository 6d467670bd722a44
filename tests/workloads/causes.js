// Time that is spent outside the JavaScript that causes it, one kind after another. Prints the pid,
// and for each kind when it ran, in seconds of the monotonic clock.
//
//   node causes.js [MS]
'use strict';

const { pbkdf2Sync, randomBytes } = require('node:crypto');
const { gzipSync } = require('node:zlib');
const { repeatFor } = require('./cpu-time.js');

const TEXT = randomBytes(100_000).toString('hex');
const BYTES = Buffer.from(TEXT);
const DOCUMENT = JSON.stringify(Array.from({ length: 5000 }, (_, id) => ({ id, price: id / 7 })));

// More shapes than V8's cache of them holds, so that a load is slow.
const SHAPES = Array.from({ length: 8000 }, (_, i) =>
  Object.assign(Object.create({ width: 1, height: 2, depth: 3 }), { id: i }),
);

function deriveKey() {
  const key = pbkdf2Sync('password', 'salt', 10_000, 32, 'sha256'); // cause in deriveKey
  return key.length;
}

function compress() {
  const packed = gzipSync(BYTES); // cause in compress
  return packed.length;
}

function parse() {
  const rows = JSON.parse(DOCUMENT); // cause in parse
  return rows.length;
}

function match() {
  const found = /[a-f]+\d+[a-f]+\d+[x-z]/.test(TEXT); // cause in match
  return !found;
}

function loadSizes() {
  let total = 0;
  for (let i = 0; i < SHAPES.length; i++) {
    const shape = SHAPES[i];
    const size = shape.width * shape.height * shape.depth; // cause in loadSizes
    total += size;
  }
  return total;
}

const [ms = 150] = process.argv.slice(2);
const now = () => Number(process.hrtime.bigint()) / 1e9;
const windows = {};

for (const cause of [deriveKey, compress, parse, match, loadSizes]) {
  repeatFor(20, cause);

  const start = now();
  repeatFor(Number(ms), cause);
  windows[cause.name] = [start, now()];
}

console.log(JSON.stringify({ pid: process.pid, windows }));
