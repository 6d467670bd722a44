// Draws the flame graph, root on top, and handles its pointer and keys.
import { byId, find, freshContext, showTooltip, themeColor } from './dom.mjs';
import { amountText, percentText, plural } from './figures.mjs';
import { INK, tierColor, tierShares } from './palette.mjs';

/**
 * @typedef {import('./graph.mjs').Box} Box
 * @typedef {import('./data.mjs').Func} Func
 * @typedef {{box: Box, x: number, width: number}} Placed
 */

const ROW_HEIGHT = 19;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 28;
const LABEL_PADDING = 4;
const UNMATCHED_OPACITY = 0.22;
const ANCESTOR_OPACITY = 0.6;

export class FlameGraph {
  #canvas = find('#flame', HTMLCanvasElement);
  #scroller = byId('flame-scroller');

  /** @type {Placed[][]} */
  #rows = [];

  /** @type {Set<Func>?} */
  #matches = null;

  #root;
  #zoomed;
  #cursor;
  #choose;

  /** @param {Box} root @param {(func: Func) => void} choose */
  constructor(root, choose) {
    this.#root = this.#zoomed = this.#cursor = root;
    this.#choose = choose;

    this.#canvas.addEventListener('click', (event) => this.#activate(this.#boxAt(event)));
    this.#canvas.addEventListener('mousemove', (event) => this.#hover(event));
    this.#canvas.addEventListener('mouseleave', (event) => showTooltip(event, []));
    this.#canvas.addEventListener('keydown', (event) => this.#press(event));
    this.#scroller.addEventListener('scroll', () => this.draw());
    byId('reset-zoom').addEventListener('click', () => {
      this.#zoom(this.#root);
      this.#canvas.focus();
    });
    new ResizeObserver(() => this.#layOut()).observe(this.#scroller);
  }

  /** Shows another graph, zoomed along the same path as far as it has that. @param {Box} root */
  show(root, keepsZoom = true) {
    const path = [];
    let box = root;

    for (let old = this.#zoomed; keepsZoom && old.parent; old = old.parent) path.push(old.func);
    for (const func of path.reverse()) {
      const child = box.children.find((candidate) => candidate.func === func);
      if (!child) break;
      box = child;
    }

    this.#root = root;
    this.#zoom(box);
  }

  /** @param {Set<Func>?} matches */
  highlight(matches) {
    this.#matches = matches;
    this.draw();
  }

  /** The canvas is only as high as its window, because a browser limits a canvas's size. */
  draw() {
    const context = freshContext(this.#canvas);
    const top = this.#scroller.scrollTop;
    const first = Math.floor(top / ROW_HEIGHT);
    const end = Math.ceil((top + this.#canvas.clientHeight) / ROW_HEIGHT);
    const text = themeColor('text');
    const wash = themeColor('line');

    context.translate(0, -top);
    for (const placed of this.#rows.slice(first, end).flat()) this.#drawBox(context, placed, text);

    context.globalAlpha = 1;
    for (const placed of this.#rows.slice(Math.max(first - 1, this.#zoomed.depth), end).flat())
      drawNarrowChildren(context, placed, wash, text);
  }

  /** @param {CanvasRenderingContext2D} context @param {Placed} placed @param {string} text */
  #drawBox(context, { box, x, width }, text) {
    const y = box.depth * ROW_HEIGHT;
    const height = ROW_HEIGHT - 1;
    const inner = width > 2 * NARROWEST_BOX ? width - 1 : width;
    const isUnmatched = this.#matches !== null && !this.#matches.has(box.func);
    const shares = box.tiers.length ? box.tiers : [box.amount.weight];
    let left = x;

    context.globalAlpha = box.depth < this.#zoomed.depth ? ANCESTOR_OPACITY : 1;
    if (isUnmatched) context.globalAlpha = UNMATCHED_OPACITY;

    shares.forEach((weight, tier) => {
      const part = (inner * weight) / box.amount.weight;

      context.fillStyle = tierColor(box.tiers.length ? tier : -1);
      context.fillRect(left, y, part, height);
      left += part;
    });

    context.globalAlpha = isUnmatched ? ANCESTOR_OPACITY : 1;
    if (width >= NARROWEST_LABEL) {
      const label = fittedText(context, box.func.name, inner - 2 * LABEL_PADDING);

      context.fillStyle = isUnmatched ? text : INK;
      context.fillText(label, x + LABEL_PADDING, y + ROW_HEIGHT / 2);
    }

    if (box === this.#cursor && box !== this.#root) {
      context.strokeStyle = text;
      context.lineWidth = 2;
      context.strokeRect(x + 1, y + 1, inner - 2, height - 2);
    }
  }

  #layOut() {
    const width = this.#scroller.clientWidth;
    const scale = width / this.#zoomed.amount.weight;

    this.#rows = [];
    for (let box = this.#zoomed.parent; box; box = box.parent)
      this.#rows.push([{ box, x: 0, width }]);
    this.#rows.reverse();

    for (let row = [{ box: this.#zoomed, x: 0, width }]; row.length;) {
      this.#rows.push(row);
      row = row.flatMap((placed) => placeChildren(placed, scale));
    }

    const height = this.#scroller.clientHeight;
    byId('flame-extent').style.height =
      `${Math.max((this.#rows.length + 1) * ROW_HEIGHT, height)}px`;
    this.#canvas.style.height = `${height}px`;
    this.draw();
  }

  /** @param {Box} box */
  #zoom(box) {
    this.#zoomed = box;
    byId('reset-zoom').hidden = box === this.#root;
    this.#layOut();
    this.#moveCursor(box);
  }

  /** @param {Box | undefined} box */
  #activate(box) {
    if (!box) return;
    this.#zoom(box);
    if (box.func.kind === 'js') this.#choose(box.func);
  }

  /** @param {Box} box */
  #moveCursor(box) {
    const scroller = this.#scroller;
    const top = box.depth * ROW_HEIGHT;
    const least = top + 2 * ROW_HEIGHT - scroller.clientHeight;

    this.#cursor = box;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), top);
    byId('frame').textContent = this.#describe(box).join(' · ');
    this.draw();
  }

  /** @param {Box} box */
  #describe({ func, amount }) {
    const share = percentText(amount.weight, this.#root.amount.weight);
    return [func.name, func.place, `${amountText(amount)}, ${share}`].filter(Boolean);
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const box = this.#boxAt(event);
    showTooltip(event, box ? [...this.#describe(box), ...tierShares(box.tiers)] : []);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const cursor = this.#cursor;
    const drawn = this.#rows[cursor.depth]?.map(({ box }) => box) ?? [];
    const row = cursor.parent?.children ?? [];
    const index = row.indexOf(cursor);
    const place = drawn.indexOf(cursor);
    const below = this.#rows[cursor.depth + 1]?.find(({ box }) => box.parent === cursor);

    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.#moveCursor(cursor.parent ?? cursor),
      ArrowDown: () => this.#moveCursor(below?.box ?? cursor.children[0] ?? cursor),
      ArrowLeft: () => this.#moveCursor(row[index - 1] ?? drawn[place - 1] ?? cursor),
      ArrowRight: () =>
        this.#moveCursor((place >= 0 && drawn[place + 1]) || (row[index + 1] ?? cursor)),
      Enter: () => this.#activate(cursor),
      Escape: () => this.#zoom(this.#root),
    };

    if (!actions[event.key] || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/** Those that are wide enough to see. @param {Placed} parent @param {number} scale */
function placeChildren({ box: parent, x }, scale) {
  const placed = [];

  for (const box of parent.children) {
    const width = box.amount.weight * scale;

    if (!(width >= NARROWEST_BOX)) break;
    placed.push({ box, x, width });
    x += width;
  }
  return placed;
}

/**
 * One strip for the children that are too narrow to draw, which would otherwise pass for self time.
 * @param {CanvasRenderingContext2D} context @param {Placed} parent
 * @param {string} fill @param {string} text
 */
function drawNarrowChildren(context, { box, x, width }, fill, text) {
  const y = (box.depth + 1) * ROW_HEIGHT;
  const widths = box.children.map((child) => (width * child.amount.weight) / box.amount.weight);
  const narrow = widths.filter((part) => part < NARROWEST_BOX);
  const room = narrow.reduce((sum, part) => sum + part, 0);
  const left = widths.reduce((sum, part) => sum + part, x - room);

  context.fillStyle = fill;
  context.fillRect(left, y, room, ROW_HEIGHT - 1);
  if (room < NARROWEST_LABEL) return;

  const label = fittedText(
    context,
    plural(narrow.length, 'narrow frame'),
    room - 2 * LABEL_PADDING,
  );
  context.fillStyle = text;
  context.fillText(label, left + LABEL_PADDING, y + ROW_HEIGHT / 2);
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
function fittedText(context, text, room) {
  const { width } = context.measureText(text);
  if (width <= room) return text;

  const kept = [...text].slice(0, Math.ceil((text.length * room) / width));
  while (kept.length && context.measureText(`${kept.join('')}…`).width > room) kept.pop();
  return kept.length ? `${kept.join('')}…` : '';
}
