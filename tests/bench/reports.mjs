// How long a report takes, beside perf and samply.
import fs from 'node:fs';

import { workload } from '../e2e/lib/harness.mjs';
import {
  cost,
  isInstalled,
  median,
  node,
  paired,
  perfJs,
  printTable,
  removeFiles,
  rounds,
  run,
  scratch,
} from './measure.mjs';

// perf does not sample the kernel for an ordinary user, and the report then needs no kernel symbols.
const SIZES = [
  { title: 'small', event: 'cpu-clock:u', frequency: 999, seconds: 3, runs: 15, samplyRuns: 15 },
  { title: 'small, with the kernel', event: 'cpu-clock', frequency: 999, seconds: 3, runs: 15, samplyRuns: 15 },
  { title: 'large', event: 'cpu-clock', frequency: 20_000, seconds: 54, runs: 5, samplyRuns: 1 },
];

const PERF = `perf --buildid-dir cache inject --jit -i perf.data -o injected.data &&
  perf --buildid-dir cache report -i injected.data --stdio --no-children -g none`;

/** One recording serves all: it has the agent's markers, and its jitdump on the monotonic clock. */
function recordCompiler({ event, frequency, seconds }) {
  const perf = ['perf', 'record', '-N', '-k', 'mono', '-g', '-m', '2048', '-e', event];

  removeFiles(/^(logs|perf\.data)/);
  run([
    ...[...perf, '-F', String(frequency), '--'],
    ...scratch.withAgent([node, workload('typescript-for.js'), String(seconds)]),
  ]);
  return JSON.parse(run([perfJs, 'report', '--format=json']).stdout).samples;
}

function removeInjectedFiles() {
  removeFiles(/^(cache|injected\.data|samply\.json)/);
  for (const name of fs.readdirSync(scratch.logFolder).filter((entry) => entry.startsWith('jitted-')))
    fs.rmSync(`${scratch.logFolder}/${name}`);
}

function comparePeers(size, title) {
  const peers = { 'perf inject, perf report': [['sh', '-c', PERF], size.runs] };
  const ours = [perfJs, 'report'];
  const rows = [];

  if (isInstalled('samply'))
    peers.samply = [['samply', 'import', '--save-only', '-o', 'samply.json', 'perf.data'], size.samplyRuns];

  for (const [name, [argv, runs]] of Object.entries(peers)) {
    const results = rounds({ ours, peer: argv }, runs, removeInjectedFiles);
    const figures = (side) =>
      `${median(results[side], 'wall').toFixed(0)} ms, ${median(results[side], 'megabytes').toFixed(0)} MB`;

    rows.push([
      ...[name, figures('peer'), figures('ours')],
      paired(results.peer, results.ours, (peer, own) => peer.wall / own.wall, '×'),
    ]);
  }
  printTable(title, ['Peer', 'Its cost', 'perf-js report', 'Faster by'], rows);
}

function compareFormats(title) {
  const rows = ['text', 'json', 'html', 'cpuprofile', 'pprof', 'callgrind', 'folded'].map((format) => {
    const { wall, megabytes } = cost([perfJs, 'report', `--format=${format}`, '-o', 'output']);
    const size = fs.statSync(scratch.file('output')).size / 2 ** 20;

    removeFiles(/^output$/);
    return [format, `${wall.toFixed(0)} ms`, `${megabytes.toFixed(0)} MB`, `${size.toFixed(1)} MB`];
  });

  printTable(title, ['Format', 'Time', 'Memory', 'Output'], rows);
}

export function reports() {
  for (const size of SIZES) {
    const samples = recordCompiler(size);
    const megabytes = (fs.statSync(scratch.file('perf.data')).size / 2 ** 20).toFixed(0);

    comparePeers(size, `Report, ${size.title}: ${samples} samples in ${megabytes} MB`);
    compareFormats(`Formats, ${size.title}`);
  }
  removeFiles(/^(logs|perf\.data)/);
}
