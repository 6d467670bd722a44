// Where libperfjs.so puts its files. None of this depends on Node's version.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { readDump, readLogs } from './lib/agent-logs.mjs';
import { Scratch, nodes } from './lib/harness.mjs';

const [node] = nodes;
const DEFAULT_FOLDER = `perfjs-${process.getuid()}`;

const mode = (file) => fs.statSync(file).mode & 0o777;

describe("the agent's folder", () => {
  const defaultFolder = (scratch) => scratch.file(DEFAULT_FOLDER);
  const runWithDefault = (scratch) =>
    scratch.check(scratch.withAgent([node.path, '-p', '42']), {
      env: { PERFJS_DIR: undefined, TMPDIR: scratch.path },
    });

  it('is private by default, and has no spare bytes after a normal exit', () => {
    const scratch = new Scratch();
    runWithDefault(scratch);

    const [log] = readLogs(defaultFolder(scratch));
    assert.deepEqual(
      [defaultFolder(scratch), log.file, log.dumpFile].map(mode),
      [0o700, 0o600, 0o600],
    );
    assert.deepEqual([log.tail, readDump(log).tail], [8, 8]);
  });

  it('is not used if it is a symbolic link', () => {
    const scratch = new Scratch();
    fs.mkdirSync(scratch.file('elsewhere'));
    fs.symlinkSync('elsewhere', defaultFolder(scratch));

    const { stdout, stderr } = runWithDefault(scratch);
    assert.deepEqual([stdout, stderr, fs.readdirSync(scratch.file('elsewhere'))], ['42\n', '', []]);
  });

  it("is created if it is named, and keeps another process's jitdump", () => {
    const scratch = new Scratch();
    const env = { PERFJS_DIR: 'new/é folder' };
    scratch.check(scratch.withAgent([node.path, '-e', '0']), { env });

    const takeName = 'echo old > "$PERFJS_DIR/jit-$$.dump"; exec "$0" -e 0';
    scratch.check(scratch.withAgent(['sh', '-c', takeName, node.path]), { env });

    const folder = scratch.file(env.PERFJS_DIR);
    const [, log] = readLogs(folder);
    const name = `jit-${log.pid}.dump`;
    assert.equal(log.dumpFile, path.join(folder, log.id.toString(16).padStart(16, '0'), name));
    assert.equal(readDump(log).loads.length, log.codes.length);
    assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), 'old\n');
  });
});
