// Where the tests find the product and their inputs.
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

const build = path.resolve(root, process.env.PERFJS_BUILD || 'build');

export const agentPath = path.join(build, 'libperfjs.so');
export const packagePath = path.join(build, 'node');
export const commandPath = path.join(build, 'perf-js');

/** The path of a program in tests/workloads. */
export function workload(name) {
  return path.join(root, 'tests', 'workloads', name);
}
