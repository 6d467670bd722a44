// The sums over the chosen threads and range of time.
import { data, functions, nodes, smallerFrames, tips, visitCells } from './data.mjs';

/**
 * @typedef {import('./data.mjs').Amount} Amount
 * @typedef {import('./data.mjs').Func} Func
 * @typedef {import('./data.mjs').Thread} Thread
 * @typedef {{first: number, last: number}} Range Of buckets, inclusive.
 * @typedef {{func: Func, self: Amount, total: Amount, tiers: number[]}} FunctionRow
 */

/** @returns {Amount} */
export function noAmount() {
  return { samples: 0, weight: 0 };
}

/** @param {Amount} sum @param {Amount} more */
export function addAmount(sum, more) {
  sum.samples += more.samples;
  sum.weight += more.weight;
}

/** The weight by bucket and tier. @param {Thread[]} threads */
export function tiersOverTime(threads) {
  const buckets = Array.from({ length: data.bucketCount }, () => data.tiers.map(() => 0));

  for (const { byTip } of threads)
    visitCells(byTip, (bucket, tip, _, weight) => (buckets[bucket][tips[tip].tier] += weight));
  return buckets;
}

/** @param {string[]} texts @param {Range?} range @param {number} keyCount */
function sumCells(texts, range, keyCount) {
  const sums = Array.from({ length: keyCount }, noAmount);

  for (const text of texts) {
    visitCells(text, (bucket, key, samples, weight) => {
      if (range && (bucket < range.first || bucket > range.last)) return;
      sums[key].samples += samples;
      sums[key].weight += weight;
    });
  }
  return sums;
}

export class Slice {
  /** @param {Thread[]} threads @param {Range?} range */
  constructor(threads, range) {
    const byNode = threads.map((thread) => thread.byNode);
    const byTip = threads.map((thread) => thread.byTip);

    this.selfByNode = sumCells(byNode, range, nodes.length);
    this.byTip = sumCells(byTip, range, tips.length);

    this.totalByNode = this.selfByNode.map(({ samples, weight }) => ({ samples, weight }));
    for (let id = nodes.length - 1; id > 0; id--)
      addAmount(this.totalByNode[nodes[id].parent?.id ?? 0], this.totalByNode[id]);
    this.all = this.totalByNode[0];

    this.tiers = data.tiers.map(() => 0);
    tips.forEach((tip, id) => (this.tiers[tip.tier] += this.byTip[id].weight));

    this.isWhole = !range && threads.length === data.threads.length;
    this.isFolded = tips.some((tip, id) => tip.isFolded && this.byTip[id].samples > 0);
    this.rows = this.#functionRows();
  }

  /** Totals are lower bounds if the slice is folded and not whole. */
  #functionRows() {
    /** @type {FunctionRow[]} */
    const rows = functions.map((func) => ({
      func,
      self: noAmount(),
      total: noAmount(),
      tiers: [],
    }));

    /** @param {Func} func @param {number} tier @param {Amount} amount */
    const charge = ({ id }, tier, amount) => {
      addAmount(rows[id].self, amount);
      rows[id].tiers[tier] = (rows[id].tiers[tier] ?? 0) + amount.weight;
    };

    tips.forEach(({ innermost, charged, tier }, id) => {
      if (charged) charge(charged.func, charged.tier, this.byTip[id]);
      if (innermost.func !== charged?.func) charge(innermost.func, tier, this.byTip[id]);
    });

    for (const node of outermostNodes())
      addAmount(rows[node.func.id].total, this.totalByNode[node.id]);

    for (const row of rows) {
      if (this.isWhole && row.func.kind !== 'label' && row.func.total.samples)
        row.total = row.func.total;
      else if (row.total.samples < row.self.samples) row.total = row.self;
    }
    return rows.filter(({ func, self, total }) => (func === smallerFrames ? self : total).samples);
  }
}

/** @type {import('./data.mjs').TreeNode[] | undefined} */
let outermost;

/** The nodes whose function is not also an ancestor's, so that recursion counts once. */
function outermostNodes() {
  if (outermost) return outermost;

  const depths = functions.map(() => 0);
  const pending = nodes[0].children.map((node) => ({ node, isLeaving: false }));

  outermost = [];
  for (let step; (step = pending.pop());) {
    const { node, isLeaving } = step;

    depths[node.func.id] += isLeaving ? -1 : 1;
    if (isLeaving) continue;

    if (depths[node.func.id] === 1) outermost.push(node);
    pending.push({ node, isLeaving: true });
    for (const child of node.children) pending.push({ node: child, isLeaving: false });
  }
  return outermost;
}
