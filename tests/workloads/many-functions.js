// Compiles and runs as many distinct functions as its argument says.
'use strict';

const vm = require('node:vm');

const COUNT = Number(process.argv[2]);
const PER_SCRIPT = 500;

for (let first = 0; first < COUNT; first += PER_SCRIPT) {
  const source = Array.from(
    { length: PER_SCRIPT },
    (_, i) =>
      `function f${first + i}(h) { for (let i = 0; i < 300; i++) h = (h * 31 + i) | 0; return h }`,
  ).join(',\n');

  for (const f of vm.runInThisContext(`[${source}]`, { filename: `part${first}.js` })) f(1);
}
