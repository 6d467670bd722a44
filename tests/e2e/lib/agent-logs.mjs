// Reads the agent's files as docs/formats.md describes them, independently of perf-js.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

export const KIND = { Other: 0, Trampoline: 1, Sparkplug: 2, Maglev: 3, TurboFan: 4 };

const RECORD_HEADER_SIZE = 16;

// The first version of V8 with two flag bits under a position table's code delta.
const FIRST_WITH_FLAG_BITS = 14;

const FIELDS = {
  u32: [4, (bytes, at) => bytes.readUInt32LE(at)],
  i32: [4, (bytes, at) => bytes.readInt32LE(at)],
  u64: [8, (bytes, at) => bytes.readBigUInt64LE(at)],
  size: [8, (bytes, at) => Number(bytes.readBigUInt64LE(at))],
  blob: [8, readBlob],
  text: [8, (bytes, at) => readBlob(bytes, at).toString()],
};

const LOG_HEADER =
  'magic:u64 version:u32 size:u32 id:u64 time:u64 pid:u32 _:u32 stopTime:u64 stopErrno:u32';

const SIDE_RECORDS = {
  1: ['engines', 'name:text version:text dumpPath:text bytecodeHeaderSize:u32'],
  2: ['notes', 'text:text'],
  3: ['markers', ''],
  4: ['isolates', 'index:u32 tid:u32'],
  5: ['opcodes', 'names:text sizes:blob'],
  6: ['scripts', 'id:u32 isolate:u32 engineId:u32 line:i32 column:i32 _:u32 name:text ends:blob'],
  7: ['bytecodes', 'id:u32 script:u32 address:size name:text bytes:blob positions:blob'],
  8: [
    'codes',
    'id:u32 kind:u32 script:u32 bytecode:u32 address:size size:size dumpOffset:size name:text ' +
      'positions:blob inlinings:blob',
  ],
  9: ['moves', 'from:size to:size size:size'],
  10: ['collections', 'start:u64 isolate:u32 major:u32'],
  11: ['deopts', 'exitAddress:u64 position:u64 kind:u32 reserved:u32 reason:text'],
  12: ['deoptsOff', ''],
};

const DUMP_RECORDS = {
  0: ['loads', 'pid:u32 tid:u32 vma:size address:size size:size index:size'],
  1: ['moves', 'pid:u32 tid:u32 vma:size from:size to:size size:size index:size'],
};

function readBlob(bytes, at) {
  const [offset, size] = [bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4)];
  assert.ok(offset + size <= bytes.length, 'a blob ends outside its record');
  return bytes.subarray(offset, offset + size);
}

function readStruct(bytes, at, layout) {
  const struct = {};

  for (const [, name, type] of layout.matchAll(/(\w+):(\w+)/g)) {
    const [size, read] = FIELDS[type];
    struct[name] = read(bytes, at);
    at += size;
  }
  return struct;
}

/** Gives `records` in order, and a list for each type. The two files order `size` and `type` differently. */
function readRecords(bytes, at, header, types) {
  const file = { records: [] };
  for (const [list] of Object.values(types)) file[list] = [];

  for (;;) {
    const { size, type } = readStruct(bytes, at, header);
    if (size === 0) return { ...file, tail: bytes.length - at };

    const [list, layout] = types[type];
    const own = bytes.subarray(at, at + size);
    const record = readStruct(own, RECORD_HEADER_SIZE, layout);
    Object.assign(record, { list, time: own.readBigUInt64LE(8), end: (at += size) });

    file.records.push(record);
    file[list].push(record);
  }
}

function readLog(file) {
  const bytes = fs.readFileSync(file);
  assert.equal(bytes.toString('latin1', 0, 8), 'PERFJSLG');

  const header = readStruct(bytes, 0, LOG_HEADER);
  const log = readRecords(bytes, header.size, 'size:u32 type:u32', SIDE_RECORDS);
  const byId = [undefined, ...log.records.filter((record) => 'id' in record)];
  const dumpFile = path.join(path.dirname(file), log.engines[0].dumpPath);

  return { ...header, ...log, file, dumpFile, byId, notes: log.notes.map(({ text }) => text) };
}

/** The side logs in a folder, oldest first. `byId` finds a script, bytecode or code. */
export function readLogs(folder) {
  return fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.log'))
    .map((name) => readLog(path.join(folder, name)))
    .sort((a, b) => Number(a.time - b.time));
}

/** The `loads` and `moves` in a log's jitdump. */
export function readDump(log) {
  const bytes = fs.readFileSync(log.dumpFile);
  return readRecords(bytes, bytes.readUInt32LE(8), 'type:u32 size:u32', DUMP_RECORDS);
}

/** The `{offset, opcode}` of each instruction, by the log's own table of opcodes. */
export function disassemble(log, { bytes }) {
  const names = log.opcodes[0].names.trimEnd().split('\n');
  const instructions = [];

  let offset = 0;
  while (offset < bytes.length) {
    const row = ['Wide', 'ExtraWide'].indexOf(names[bytes[offset]]) + 1;
    const start = row ? offset + 1 : offset;

    instructions.push({ offset, opcode: names[bytes[start]] });
    offset = start + log.opcodes[0].sizes[row * names.length + bytes[start]];
  }

  assert.equal(offset, bytes.length, 'the last instruction ends with the bytecode');
  return instructions;
}

/** The numbers in a table that stores seven bits in each byte. */
export function varints(bytes) {
  const numbers = [];
  let [number, scale] = [0, 1];

  for (const byte of bytes) {
    number += (byte & 0x7f) * scale;
    scale *= 0x80;
    if (byte < 0x80) {
      numbers.push(number);
      [number, scale] = [0, 1];
    }
  }
  return numbers;
}

/** The entries of a position table, as `{offset, scriptOffset, inlining}`. */
export function positions(log, table) {
  const zigzag = (number) => (number % 2 ? -(number + 1) / 2 : number / 2);
  const flagBits = parseInt(log.engines[0].version, 10) >= FIRST_WITH_FLAG_BITS ? 2 : 1;
  const numbers = varints(table);
  const entries = [];

  let [offset, position] = [-1, 0];
  for (let i = 0; i < numbers.length; i += 2) {
    offset += numbers[i] >> flagBits;
    position += zigzag(numbers[i + 1]);
    entries.push({
      offset,
      scriptOffset: Math.floor((position % 2 ** 31) / 2) - 1,
      inlining: Math.floor(position / 2 ** 31) - 1,
    });
  }
  return entries;
}

/** The bytecode records of the functions that were inlined into `code`, by inlining id. */
export function inlined(log, { inlinings }) {
  const ENTRY_SIZE = 16;

  return Array.from(
    { length: inlinings.length / ENTRY_SIZE },
    (_, i) => log.byId[inlinings.readUInt32LE(i * ENTRY_SIZE + 8)],
  );
}
