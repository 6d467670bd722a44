// Workloads run for CPU time, not wall time, so that a busy machine gives as many samples.
'use strict';

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Calls `step` until the process has used `ms` more milliseconds of CPU. */
exports.repeatFor = function repeatFor(ms, step) {
  const end = cpuMs() + ms;
  while (cpuMs() < end) step();
};
