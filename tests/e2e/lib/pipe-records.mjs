// Rewrites a pipe-mode recording into forms that the installed perf cannot make.
import assert from 'node:assert/strict';
import fs from 'node:fs';

const FILE_HEADER_SIZE = 16;
const RECORD_HEADER_SIZE = 8;
const STRING_SIZE = 64;

export const RECORD = {
  THROTTLE: 5,
  SAMPLE: 9,
  CALLCHAIN_DEFERRED: 22,
  ATTR: 64,
  FEATURE: 80,
  COMPRESSED: 81,
  COMPRESSED2: 83,
};

export const FEATURE = { KERNEL_RELEASE: 4, ARCHITECTURE: 6 };

/** 64-bit numbers as bytes. */
export function words(...numbers) {
  return Buffer.from(new BigUint64Array(numbers.map(BigInt)).buffer);
}

function encode({ type, misc = 0, body }) {
  const header = Buffer.alloc(RECORD_HEADER_SIZE);

  header.writeUInt32LE(type);
  header.writeUInt16LE(misc, 4);
  header.writeUInt16LE(RECORD_HEADER_SIZE + body.length, 6);
  return Buffer.concat([header, body]);
}

/** The file's bytes, with each `{type, misc, body}` replaced by what `change` gives, if anything. */
export function rewrite(file, change) {
  const bytes = fs.readFileSync(file);
  const parts = [bytes.subarray(0, FILE_HEADER_SIZE)];
  let hasChanged = false;

  for (let at = FILE_HEADER_SIZE; at < bytes.length;) {
    const end = at + bytes.readUInt16LE(at + 6);
    const record = {
      type: bytes.readUInt32LE(at),
      misc: bytes.readUInt16LE(at + 4),
      body: bytes.subarray(at + RECORD_HEADER_SIZE, end),
    };
    const replacement = change(record);

    hasChanged ||= Boolean(replacement);
    parts.push(...[replacement ?? record].flat().map(encode));
    at = end;
  }

  assert.ok(hasChanged, 'the recording has nothing to rewrite');
  return Buffer.concat(parts);
}

/** A change that sets one of the header's strings. */
export function withFeature(feature, text) {
  return ({ type, body }) => {
    if (type !== RECORD.FEATURE || body.readUInt32LE() !== feature) return undefined;

    const string = Buffer.alloc(4 + STRING_SIZE);
    string.writeUInt32LE(STRING_SIZE);
    string.write(text, 4);
    return { type, body: Buffer.concat([words(feature), string]) };
  };
}
