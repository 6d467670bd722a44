// The Node binaries under test: $PERFJS_TEST_NODES, separated by colons, or `node` on PATH.
import { execFileSync } from 'node:child_process';
import { describe } from 'node:test';

const DESCRIBE_SELF = `JSON.stringify({
  path: process.execPath,
  version: process.versions.node,
  shared: String(process.config.variables.node_shared) === 'true',
  hasMaglev: Boolean(process.config.variables.v8_enable_maglev),
})`;

// Older versions refuse these flags.
const FIRST_WITH_MAGLEV_FLAG = 20;

function inspect(binary) {
  const node = JSON.parse(execFileSync(binary, ['-p', DESCRIBE_SELF], { encoding: 'utf8' }));
  const major = parseInt(node.version, 10);
  const noMaglev = major >= FIRST_WITH_MAGLEV_FLAG ? ['--no-maglev'] : [];

  const tierFlags = {
    Ignition: ['--no-sparkplug', ...noMaglev, '--no-opt'],
    Sparkplug: ['--sparkplug', '--always-sparkplug', ...noMaglev, '--no-opt'],
    ...(node.hasMaglev && { Maglev: ['--maglev', '--no-turbofan'] }),
    TurboFan: [...noMaglev, '--no-use-osr'],
  };

  // Some builds of Node 24 keep no table of what Maglev inlined.
  const visibleInlining = node.hasMaglev ? ['--no-maglev-inlining'] : [];

  const label = `${node.shared ? 'shared' : 'static'} Node ${node.version}`;
  return { ...node, major, label, tierFlags, visibleInlining };
}

/**
 * Each has `path`, `version`, `major`, `shared`, `hasMaglev`, `label` and `tierFlags`, which maps
 * each tier of that build to the flags that make hot code end up in it. With the flags of
 * `visibleInlining`, no function is hidden in its caller.
 */
export const nodes = (process.env.PERFJS_TEST_NODES || 'node')
  .split(':')
  .filter(Boolean)
  .map(inspect);

/** Declares a suite for each Node; `body` receives the Node. */
export function describeEachNode(title, body) {
  for (const node of nodes) describe(`${title} (${node.label})`, () => body(node));
}
