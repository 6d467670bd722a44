// A throwaway folder in which a test runs programs, with its own folder for the agent's logs.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { agentPath, commandPath } from './paths.mjs';

const NOBODY = 65534;
const AS_NOBODY = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
const HANG_LIMIT_MS = 120_000;
const OUTPUT_LIMIT = 1 << 29;

const folders = [];
const children = [];

/** The process groups that children lead, while a member may still hold their output open. */
const groups = new Set();

process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  for (const group of groups) spawnSync('sh', ['-c', `kill -KILL -${group}`]);
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** Removed when the test file ends, so that several tests can share one. */
export class Scratch {
  #prefix = [];

  /** With `ordinaryUser`, root runs every program as `nobody`. */
  constructor({ ordinaryUser = false } = {}) {
    this.path = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'perf-js-test-')));
    folders.push(this.path);

    /** $PERFJS_DIR. The agent creates it. */
    this.logFolder = this.file('logs');
    this.agent = agentPath;
    this.command = commandPath;

    if (ordinaryUser && process.getuid() === 0) {
      this.#prefix = AS_NOBODY;
      fs.chownSync(this.path, NOBODY, NOBODY);

      // The checkout may lie in root's home, out of that user's reach.
      this.agent = this.copy(agentPath);
      this.command = this.copy(commandPath);
    } else if (agentPath.includes(' ')) {
      // LD_PRELOAD is split at spaces.
      this.agent = this.file('libperfjs.so');
      fs.symlinkSync(agentPath, this.agent);
    }
  }

  /** The path of `name` in this folder. */
  file(name) {
    return path.join(this.path, name);
  }

  /** Writes a file and returns its path. */
  write(name, content) {
    fs.writeFileSync(this.file(name), content);
    return this.file(name);
  }

  /** Copies a file in, readable and executable by all, and returns the copy's path. */
  copy(source) {
    const copy = this.file(path.basename(source));
    fs.copyFileSync(source, copy);
    fs.chmodSync(copy, 0o755);
    return copy;
  }

  /** `argv` with the agent preloaded. */
  withAgent(argv) {
    return ['env', `LD_PRELOAD=${this.agent}`, ...argv];
  }

  /**
   * Runs `argv` here and returns spawnSync's result, as text. `env` adds to the environment (an
   * undefined value removes a variable); other options are spawnSync's.
   */
  run(argv, { env, ...options } = {}) {
    const [program, ...args] = [...this.#prefix, ...argv];
    const result = spawnSync(program, args, {
      ...this.#spawnOptions(env),
      encoding: 'utf8',
      maxBuffer: OUTPUT_LIMIT,
      timeout: HANG_LIMIT_MS,
      ...options,
    });

    if (result.error) throw result.error;
    return result;
  }

  /** Like `run`, and asserts that the program succeeded. */
  check(argv, options) {
    const result = this.run(argv, options);
    const ending = result.signal ?? `status ${result.status}`;
    assert.equal(result.status, 0, `${argv.join(' ')} ended with ${ending}:\n${result.stderr}`);
    return result;
  }

  /** Starts `argv` here and returns the child process, which is killed when the test file ends. */
  start(argv, { env, ...options } = {}) {
    const [program, ...args] = [...this.#prefix, ...argv];
    const child = spawn(program, args, {
      ...this.#spawnOptions(env),
      timeout: HANG_LIMIT_MS,
      ...options,
    });

    children.push(child);
    if (options.detached && child.pid) {
      groups.add(child.pid);
      child.on('close', () => groups.delete(child.pid));
    }
    return child;
  }

  /** Runs `perf-js ARGS` here, whatever its exit status. */
  perfJs(args, options) {
    return this.run([this.command, ...args], options);
  }

  #spawnOptions(env) {
    return {
      cwd: this.path,
      env: {
        ...process.env,
        // Keeps perf away from the user's ~/.debug and ~/.perfconfig.
        HOME: this.path,
        PERFJS_DIR: this.logFolder,
        LC_ALL: 'C',
        NODE_OPTIONS: undefined,
        NODE_TEST_CONTEXT: undefined,
        ...env,
      },
    };
  }
}
