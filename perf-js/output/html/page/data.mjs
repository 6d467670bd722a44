// What the command writes into the page, and how it is unpacked.
//
// Long lists of numbers are packed into text: base-64 digits with five bits each, lowest first, and
// a sixth that says that more follow. An *item* is function * tiers.length + tier.

/**
 * @typedef {object} Data
 * @property {string?} command
 * @property {string?} engine
 * @property {string?} event
 * @property {boolean} weightIsTime In nanoseconds.
 * @property {number} durationMs
 * @property {number} lost
 * @property {string[]} tiers
 * @property {string[]} warnings
 * @property {[string, Kind, number | null, number, number, number, number][]} functions Name, kind, file,
 *   line, column, and total samples and weight. The first stands for all that was left out.
 * @property {string[]} files
 * @property {Finding[]} findings
 * @property {number} bucketMs
 * @property {number} bucketCount
 * @property {number} weightUnit
 * @property {number} usualUnits
 * @property {Thread[]} threads
 * @property {string} nodes Packed: for each but the root, the distance to its parent and its item.
 * @property {string} tips Packed: innermost item, charged item + 1 or 0, tier, and 1 if folded.
 * @property {number} collectionCount
 * @property {(Marker & {duration: number, isMajor: boolean})[]} collections
 * @property {number?} deoptCount
 * @property {(Marker & {name: string, reason: string})[]} deopts
 * @property {boolean} hasSource
 * @property {Annotation[]} annotations
 */

/**
 * @typedef {'js' | 'native' | 'label'} Kind
 * @typedef {{samples: number, weight: number}} Amount
 * @typedef {{ms: number, pid: number, isolate: number}} Marker
 * @typedef {{pid: number, tid: number, name: string?, isolate: number, samples: number,
 *   byNode: string, byTip: string}} Thread
 * @typedef {{kind: string, function: number, name: string, place: string, percent: number,
 *   explanation: string}} Finding
 * @typedef {{self?: Record<string, number>, total?: number, line?: number, column?: number,
 *   text?: string?, elsewhere?: string, offset?: number, endOffset?: number, skipped?: number,
 *   helpers?: [number, number][]}} CodeRow
 * @typedef {{ms: number, tier: string, bytes?: number, reason?: string, line?: number}} Milestone
 * @typedef {{function: number, lines: CodeRow[], bytecodes: CodeRow[], skippedAtEnd: number,
 *   history: Milestone[], milestoneCount: number}} Annotation
 * @typedef {{id: number, name: string, kind: Kind, place: string, total: Amount}} Func
 * @typedef {{func: Func, tier: number}} Frame
 * @typedef {Frame & {id: number, parent: TreeNode?, children: TreeNode[]}} TreeNode
 * @typedef {{innermost: Frame, charged: Frame?, tier: number, isFolded: boolean}} Tip
 */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const MORE_DIGITS = 32;
const HAS_COUNT = 1;
const HAS_WEIGHT = 2;
const FLAG_BITS = 2;

const digitValues = new Uint8Array(128);
[...DIGITS].forEach((digit, value) => (digitValues[digit.charCodeAt(0)] = value));

class Unpacker {
  place = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  get hasMore() {
    return this.place < this.text.length;
  }

  takeSpace() {
    const isSpace = this.text[this.place] === ' ';
    if (isSpace) this.place++;
    return isSpace;
  }

  takeNumber() {
    for (let number = 0, scale = 1; ; scale *= MORE_DIGITS) {
      const digit = digitValues[this.text.charCodeAt(this.place++)] ?? 0;

      number += (digit % MORE_DIGITS) * scale;
      if (digit < MORE_DIGITS) return number;
    }
  }
}

/** @type {Data} */
export const data = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** @type {Func[]} */
export const functions = data.functions.map(
  ([name, kind, file, line, column, samples, weight], id) => ({
    id,
    name,
    kind,
    place: [data.files[file ?? -1], line, line && column].filter(Boolean).join(':'),
    total: { samples, weight },
  }),
);

export const smallerFrames = functions[0];

/** A frame that the page makes up. @param {string} name @returns {Frame} */
export function labelFrame(name) {
  return { func: { ...smallerFrames, id: -1, name }, tier: -1 };
}

/** @param {number} item @returns {Frame} */
function frameOf(item) {
  const func = functions[Math.floor(item / data.tiers.length)];
  return { func, tier: func === smallerFrames ? -1 : item % data.tiers.length };
}

/** The call tree. The root is first, and a parent comes before its children. @type {TreeNode[]} */
export const nodes = [{ id: 0, parent: null, children: [], ...labelFrame('All samples') }];

for (const packed = new Unpacker(data.nodes); packed.hasMore;) {
  const parent = nodes[nodes.length - packed.takeNumber()];
  const { func, tier } = frameOf(packed.takeNumber());
  const node = { id: nodes.length, parent, children: [], func, tier };

  parent.children.push(node);
  nodes.push(node);
}

/** What the tops of stacks count as. They are exact where the tree is folded. @type {Tip[]} */
export const tips = [];

for (const packed = new Unpacker(data.tips); packed.hasMore;) {
  const innermost = frameOf(packed.takeNumber());
  const charged = packed.takeNumber();

  tips.push({
    innermost,
    charged: charged ? frameOf(charged - 1) : null,
    tier: packed.takeNumber(),
    isFolded: packed.takeNumber() === 1,
  });
}

/**
 * Visits a thread's `byNode` or `byTip`. A space and a number step to a later bucket. A cell is the
 * step from the bucket's previous key with two flags, then the count and weight if they are unusual.
 * @param {string} text
 * @param {(bucket: number, key: number, samples: number, weight: number) => void} visit
 */
export function visitCells(text, visit) {
  let bucket = 0;
  let key = 0;

  for (const packed = new Unpacker(text); packed.hasMore;) {
    if (packed.takeSpace()) {
      bucket += packed.takeNumber();
      key = 0;
    }

    const head = packed.takeNumber();
    const samples = head & HAS_COUNT ? packed.takeNumber() : 1;
    const units = head & HAS_WEIGHT ? packed.takeNumber() : samples * data.usualUnits;

    key += head >> FLAG_BITS;
    visit(bucket, key, samples, units * data.weightUnit);
  }
}
