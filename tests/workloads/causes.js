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

// More pairs of shape and name than V8's cache holds, so that a load is slow.
const SHAPES = Array.from({ length: 2000 }, (_, i) =>
  Object.assign(Object.create({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8 }), { id: i }),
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
    const s = SHAPES[i];
    const size = s.a + s.b + s.c + s.d + s.e + s.f + s.g + s.h; // cause in loadSizes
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
