// Recording with the real perf, and reading the result with perf-js and with perf itself.
import fs from 'node:fs';

import { Scratch } from './scratch.mjs';

/** The README's options. */
export const RECOMMENDED = ['-g', '--user-callchains', '--user-regs=r9,r12'];

/** Plain -g. Recent kernels allow that to root only. */
export const PLAIN = process.getuid() === 0 ? ['-g'] : ['-g', '--user-callchains'];

/** `perf script` without symbols, which it takes half a second to load. */
export const BARE_SCRIPT = ['perf', 'script', '--symfs', '.', '--kallsyms', '/dev/null'];

/** `perf record` with `options`, leaving the build-id cache alone. */
export function perfRecord(options) {
  return ['perf', 'record', '-N', '--no-bpf-event', ...options];
}

function probePerf(scratch) {
  const probe = [...perfRecord([...RECOMMENDED, '-B', '-o', 'probe.data']), '--', 'true'];
  const { status, stderr } = scratch.run(['env', ...probe]);

  if (status === 0) return false;
  return `perf cannot record here: ${stderr.trim().split('\n').slice(0, 2).join(' ')}`;
}

const refusalByUid = {};

/** Why the user of `scratch` cannot record, or false: a value for a test's `skip` option. */
export function whyNoPerf(scratch = new Scratch()) {
  return (refusalByUid[fs.statSync(scratch.path).uid] ??= probePerf(scratch));
}

/** Like `whyNoPerf`, for a user who may also be unable to reach `node`. */
export function whyCannotProfile(scratch, node) {
  if (scratch.run(['env', node.path, '--version']).status !== 0)
    return `this user cannot run ${node.path}`;
  return whyNoPerf(scratch);
}

/** The perf.data in a scratch folder. */
export class Recording {
  #json;

  /** `output` is what perf record and the program printed: `stdout` and `stderr`. */
  constructor(scratch, output) {
    this.scratch = scratch;
    this.output = output;
    this.path = scratch.file('perf.data');
  }

  /** Runs `perf-js report ARGS`, which must succeed, and returns `stdout` and `stderr`. */
  report(...args) {
    return this.scratch.check([this.scratch.command, 'report', ...args]);
  }

  /** The JSON report with further options. */
  jsonWith(...args) {
    return JSON.parse(this.report('--format', 'json', ...args).stdout);
  }

  /** The JSON report. */
  get json() {
    return (this.#json ??= this.jsonWith());
  }

  /** The folded report, as `{frames, count}` with the frames from the root. */
  folded(...args) {
    return lines(this.report('--format', 'folded', ...args).stdout).map((line) => {
      const space = line.lastIndexOf(' ');
      return { frames: line.slice(0, space).split(';'), count: Number(line.slice(space + 1)) };
    });
  }

  /** The samples as `perf script` reads them: `{pid, tid, time}`, with the time in seconds. */
  perfSamples() {
    const { stdout } = this.scratch.check([...BARE_SCRIPT, '-G', '--ns', '-F', 'pid,tid,time']);

    return lines(stdout).map((line) => {
      const [pid, tid, time] = line.match(/[\d.]+/g).map(Number);
      return { pid, tid, time };
    });
  }
}

function lines(text) {
  return text.split('\n').filter((line) => line.trim());
}

/**
 * Runs `argv` under perf record, with the agent unless `agent` is false. `perf` holds perf's
 * options and `env` adds to the environment.
 */
export function record(argv, options = {}) {
  const { perf = RECOMMENDED, agent = true, scratch = new Scratch(), env } = options;
  const command = agent ? scratch.withAgent(argv) : argv;

  return new Recording(scratch, scratch.check([...perfRecord(perf), '--', ...command], { env }));
}
