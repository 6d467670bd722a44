// One recording of the calling thread, made and read by the perf-js command.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const native = require('./native.cjs');

const COMMAND = path.join(__dirname, 'perf-js');

// V8 does not list all the code that it has already optimised, so logging starts now.
const privateLogs = native.attach();

/** @type {Set<Recording>} */
const open = new Set();

function closeAll() {
  for (const recording of open) recording.close();
}

class Recording {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'perfjs-'));
  #data = path.join(this.#folder, 'perf.data');
  #threadId = native.threadId();

  constructor() {
    if (open.size === 0) process.on('exit', closeAll);
    open.add(this);
  }

  /** @param {number} frequency samples a second */
  start(frequency) {
    const messageFile = path.join(this.#folder, 'messages');

    for (const [name, fd] of Object.entries(privateLogs))
      fs.symlinkSync(`/proc/${process.pid}/fd/${fd}`, path.join(this.#folder, name));

    const options = [
      ...['--quiet', '--no-source', '--ready-fd=1', `--freq=${frequency}`],
      ...[`--pid=${process.pid}`, `--tid=${this.#threadId}`],
      ...[`--output=${this.#data}`, `--jit-dir=${this.#folder}`],
    ];
    if (!native.startRecorder(this, messageFile, COMMAND, 'record', ...options))
      throw new Error(fs.readFileSync(messageFile, 'utf8').trim() || 'perf-js record failed');
  }

  stop() {
    native.finishRecorder(this);
  }

  /**
   * @param {'json' | 'cpuprofile'} format
   * @returns {unknown}
   */
  read(format) {
    const options = [`--input=${this.#data}`, `--tid=${this.#threadId}`, `--format=${format}`];
    const { error, status, stdout, stderr } = spawnSync(COMMAND, ['report', ...options], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });

    if (error) throw error;
    if (status !== 0) throw new Error(stderr.trim() || 'perf-js report failed');
    return JSON.parse(stdout);
  }

  close() {
    this.stop();
    fs.rmSync(this.#folder, { recursive: true, force: true });

    open.delete(this);
    if (open.size === 0) process.off('exit', closeAll);
  }
}

module.exports = { Recording };
