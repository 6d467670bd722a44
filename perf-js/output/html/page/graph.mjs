// The flame graph's boxes. A box merges the tree's nodes of one function, whatever their tier, and
// finds its children only when they are first drawn.
import { labelFrame, nodes, smallerFrames, tips } from './data.mjs';
import { addAmount, noAmount } from './selection.mjs';

/**
 * @typedef {import('./data.mjs').TreeNode} TreeNode
 * @typedef {import('./selection.mjs').Slice} Slice
 * @typedef {{node: TreeNode, amount: import('./data.mjs').Amount}} Part
 * @typedef {(part: Part, add: (part: Part) => void) => void} Step Finds the parts one row down.
 */

const nativeCode = labelFrame('(native code)');

export class Box {
  amount = noAmount();

  /** Weights by tier. @type {number[]} */
  tiers = [];

  /** @type {Part[]} */
  #parts = [];

  /** @type {Box[] | undefined} */
  #children;

  #step;

  /** @param {import('./data.mjs').Func} func @param {Box?} parent @param {Step} step */
  constructor(func, parent, step) {
    this.func = func;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.#step = step;
  }

  /** @param {Part} part */
  add(part) {
    const { tier } = part.node;

    this.#parts.push(part);
    addAmount(this.amount, part.amount);
    if (tier >= 0) this.tiers[tier] = (this.tiers[tier] ?? 0) + part.amount.weight;
  }

  /** Heaviest first. @returns {Box[]} */
  get children() {
    if (this.#children) return this.#children;

    /** @type {Map<import('./data.mjs').Func, Box>} */
    const boxes = new Map();

    /** @param {Part} part */
    const add = (part) => {
      const { func } = part.node;

      if (!part.amount.samples) return;
      if (!boxes.has(func)) boxes.set(func, new Box(func, this, this.#step));
      boxes.get(func)?.add(part);
    };

    for (const part of this.#parts) this.#step(part, add);
    this.#parts = [];
    this.#children = [...boxes.values()].sort((a, b) => b.amount.weight - a.amount.weight);
    return this.#children;
  }
}

/** A node outside the tree. @param {import('./data.mjs').Frame} frame @param {TreeNode?} parent */
function looseNode({ func, tier }, parent) {
  return { id: -1, parent, children: [], func, tier };
}

/** @param {Slice} slice @param {(node: TreeNode) => boolean} isHidden @returns {Step} */
function towardsCallees(slice, isHidden) {
  return ({ node }, add) => {
    const pending = [...node.children];

    for (let child; (child = pending.pop());) {
      if (!isHidden(child)) {
        add({ node: child, amount: slice.totalByNode[child.id] });
      } else if (slice.totalByNode[child.id].samples) {
        for (const below of child.children) pending.push(below);
        if (node === nodes[0])
          add({ node: looseNode(nativeCode, null), amount: slice.selfByNode[child.id] });
      }
    }
  };
}

/** @param {Slice} slice @param {(node: TreeNode) => boolean} isHidden @returns {Step} */
function towardsCallers(slice, isHidden) {
  const unknownCallers = looseNode({ func: smallerFrames, tier: -1 }, null);

  /** @param {TreeNode?} node */
  const nearestShown = (node) => {
    while (node && isHidden(node)) node = node.parent;
    return node === nodes[0] ? null : node;
  };

  /** @param {(part: Part) => void} add */
  const addInnermost = (add) => {
    slice.selfByNode.forEach((amount, id) => {
      if (amount.samples && nodes[id].func !== smallerFrames)
        add({ node: nearestShown(nodes[id]) ?? looseNode(nativeCode, null), amount });
    });

    // A folded stack has lost its middle, and not its top.
    tips.forEach(({ innermost, charged, isFolded }, id) => {
      if (!isFolded) return;

      const node = looseNode(innermost, unknownCallers);
      const shown = isHidden(node) ? looseNode(charged ?? nativeCode, unknownCallers) : node;
      add({ node: shown, amount: slice.byTip[id] });
    });
  };

  return ({ node, amount }, add) => {
    const caller = nearestShown(node.parent);

    if (node === nodes[0]) addInnermost(add);
    else if (caller) add({ node: caller, amount });
  };
}

/** @param {Slice} slice @param {{isBottomUp: boolean, hidesNative: boolean}} options */
export function rootBox(slice, { isBottomUp, hidesNative }) {
  const towards = isBottomUp ? towardsCallers : towardsCallees;
  const step = towards(slice, (node) => hidesNative && node.func.kind === 'native');
  const root = new Box(nodes[0].func, null, step);

  root.add({ node: nodes[0], amount: slice.all });
  return root;
}
