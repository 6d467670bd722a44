// Help, typos, terminals and pipes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import { Scratch, nodes, shared, whyNoPerf, workload } from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const COMMANDS = ['record', 'report', 'annotate', 'diff', 'script'];
const CLEAR_LINE = '\r\x1b[K';

const scratch = new Scratch();
const env = { PERF_JS: scratch.command, NO_COLOR: '1', TERM: 'xterm', SHELL: '/bin/sh' };

const record = shared(() => {
  scratch.copy(workload('cpu-time.js'));
  scratch.copy(workload('causes.js'));
  scratch.check([scratch.command, 'record', '-q', '--', nodes[0].path, 'causes.js']);
});

function onTerminal(columns, line) {
  const argv = ['script', '-qec', `stty cols ${columns}; ${line}`, '/dev/null'];
  return scratch.check(argv, { env }).stdout.replaceAll('\r\n', '\n');
}

describe('help', () => {
  it('has an example for each command, whichever way it is asked for', () => {
    for (const name of COMMANDS) {
      const { stdout } = scratch.check([scratch.command, name, '--help']);

      assert.match(stdout, new RegExp(`^Examples:\n  perf-js ${name}`, 'm'));
      assert.equal(scratch.check([scratch.command, 'help', name]).stdout, stdout);
    }
  });

  it('suggests what a typo meant', () => {
    for (const [args, message] of [
      [['reprot'], "no command 'reprot'; did you mean report?"],
      [['help', 'anotate'], 'did you mean annotate?'],
      [['--verison'], 'did you mean --version?'],
      [['report', '--fromat=json'], 'no option --fromat; did you mean --format?'],
      [['diff', 'a', 'b', '--tpo', '3'], 'did you mean --top?'],
      [['record', '--frequency', '99', 'true'], 'did you mean --freq?'],
      [['record', '--ready-f'], 'no option --ready-f (see perf-js record --help)'],
      [['report', `--${'x'.repeat(500)}`], 'xx (see perf-js report --help)'],
    ]) {
      const { status, stderr } = scratch.perfJs(args);

      assert.equal(status, 2);
      assert.ok(stderr.includes(message), stderr);
    }
  });
});

describe('a terminal', () => {
  it('is never overrun at 80 columns', () => {
    const reports = ['report', 'report --tree', 'annotate --all', 'diff perf.data perf.data'];

    record();
    for (const args of [...reports, 'help', ...COMMANDS.map((name) => `help ${name}`)]) {
      const lines = onTerminal(80, `"$PERF_JS" ${args}`).split(/\r|\n/);
      const overlong = lines.filter((line) => [...line].length > 80 && /\S +\S/.test(line));

      assert.deepEqual(overlong.slice(0, 3), [], args);
    }
  });

  it('gets every word of the findings', () => {
    const findings = (text) => text.match(/^Findings\n[^]*/m)[0].split(/\s+/);

    record();
    assert.deepEqual(
      findings(onTerminal(60, '"$PERF_JS" report')),
      findings(scratch.perfJs(['report']).stdout),
    );
  });

  it('shows the progress of a slow read, and clears it', { skip: whyNoPerf() }, () => {
    scratch.write(
      'slow.c',
      `#define _GNU_SOURCE
      #include <sys/syscall.h>
      #include <unistd.h>
      #include <time.h>
      /* A clock on which each look takes a second. */
      int clock_gettime(clockid_t clock, struct timespec *time) {
        static int looks;
        int result = syscall(SYS_clock_gettime, clock, time);
        time->tv_sec += looks++;
        return result;
      }`,
    );
    scratch.check(['cc', '-shared', '-fPIC', '-o', 'slow.so', 'slow.c']);

    // Only a long recording shows progress. Each wait adds two context switches to this one.
    const waits = `const cell = new Int32Array(new SharedArrayBuffer(4));
      for (let i = 0; i < 10000; i++) Atomics.wait(cell, 0, 0, 0.02);`;
    ownRecord([nodes[0].path, '-e', waits], { scratch, options: ['-o', 'long.data'] });

    const line = 'LD_PRELOAD=./slow.so "$PERF_JS" report -i long.data -o report.txt';
    const [, first, ...rest] = onTerminal(80, line).split(CLEAR_LINE);

    assert.match(first, /^perf-js: reading the recording, \d+%$/);
    assert.doesNotMatch(rest.at(-1), /reading/);
    assert.doesNotMatch(scratch.check(['sh', '-c', line], { env }).stderr, /reading/);
  });
});

describe('a closed pipe', () => {
  it('ends every command quietly, also if SIGPIPE is ignored', () => {
    record();
    scratch.check(['mkfifo', 'pipe']);

    for (const args of ['report', 'annotate', 'script', 'diff perf.data perf.data', 'record -h']) {
      const line = `trap '' PIPE; exec 3<>pipe 4>pipe 3<&-; exec "$PERF_JS" ${args} >&4`;
      const { signal, stderr } = scratch.run(['sh', '-c', line], { env });

      assert.equal(signal, 'SIGPIPE', args);
      assert.doesNotMatch(stderr, /pipe|cannot write/i);
    }
  });

  it('stays ignored in a recorded program', () => {
    const line = `trap '' PIPE; "$PERF_JS" record -q -o other.data sh -c 'kill -PIPE $$; touch alive'`;

    scratch.check(['sh', '-c', line], { env });
    assert.ok(fs.existsSync(scratch.file('alive')));
  });
});
