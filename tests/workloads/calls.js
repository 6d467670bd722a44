// Nothing but calls, so that many samples fall in prologues, epilogues and trampolines.
'use strict';

const { repeatFor } = require('./cpu-time.js');

function third(value) {
  return value;
}

function second(value) {
  return third(value);
}

function first() {
  for (let i = 0; i < 1e4; i++) second(i);
}

repeatFor(200, first);
