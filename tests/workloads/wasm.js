// Works in a WebAssembly function called `churn`.
'use strict';

const { repeatFor } = require('./cpu-time.js');

const sized = (bytes) => [bytes.length, ...bytes];
const section = (id, ...bytes) => [id, ...sized(bytes)];
const name = (text) => sized([...Buffer.from(text)]);

const [TYPES, FUNCTIONS, EXPORTS, CODE, CUSTOM] = [1, 3, 7, 10, 0];
const FUNCTION_NAMES = 1;
const I32 = 0x7f;

// prettier-ignore
const COUNT_DOWN = [
  0, // no locals
  0x03, 0x40, // loop
  0x20, 0, 0x41, 1, 0x6b, 0x22, 0, // --n
  0x0d, 0, 0x0b, // while n
  0x20, 0, 0x0b, // return n
];

const bytes = new Uint8Array([
  ...[0, ...Buffer.from('asm'), 1, 0, 0, 0],
  ...section(TYPES, 1, 0x60, 1, I32, 1, I32),
  ...section(FUNCTIONS, 1, 0),
  ...section(EXPORTS, 1, ...name('run'), 0, 0),
  ...section(CODE, 1, ...sized(COUNT_DOWN)),
  ...section(CUSTOM, ...name('name'), ...section(FUNCTION_NAMES, 1, 0, ...name('churn'))),
]);
const { run } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;

function callWasm() {
  return run(1e6);
}

repeatFor(150, callWasm);
