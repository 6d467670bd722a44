// Works at the bottom of a recursion 400 frames deep, and then of one 5,000 deep.
'use strict';

const { repeatFor } = require('./cpu-time.js');

function spin() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function atShallowEnd() {
  repeatFor(150, spin);
}

function atDeepEnd() {
  repeatFor(150, spin);
}

function descend(depth, work) {
  if (depth > 1) descend(depth - 1, work);
  else work();
}

function begin() {
  descend(400, atShallowEnd);
  descend(5000, atDeepEnd);
}

begin();
