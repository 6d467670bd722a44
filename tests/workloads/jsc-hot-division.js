// For Bun and jsc. Nearly all the time goes to one division, in a function that can be inlined.
// Under Bun it prints what the engine's own profiler saw; jsc does so with --sample.
function divide(value, divisor) {
  for (let i = 0; i < 50; i++) value %= divisor;
  return value;
}

function step(value, divisor) {
  return divide(value + 12345, divisor);
}

function spin(count, divisor) {
  let value = 1;
  for (let i = 0; i < count; i++) value = step(value, divisor);
  return value;
}

const rounds = Number(globalThis.Bun ? process.argv[2] : globalThis.arguments[0]);

function main() {
  for (let round = 0; round < rounds; round++) spin(400, 1000003 + round);
}

if (globalThis.Bun) console.log(require('bun:jsc').profile(main, 1000).bytecodes);
else main();
