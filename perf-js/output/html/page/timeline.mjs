// Tiers over time, with a lane each for collections and deoptimisations. It selects the range.
import { data } from './data.mjs';
import { byId, find, freshContext, showTooltip, themeColor } from './dom.mjs';
import { countText, plural, timeText } from './figures.mjs';
import { tierColor, tierShares } from './palette.mjs';
import { tiersOverTime } from './selection.mjs';

/** @typedef {import('./selection.mjs').Range} Range */

const GUTTER = 46;
const CHART_HEIGHT = 68;
const LANE_HEIGHT = 9;
const COLLECTION_LANE = 72;
const DEOPT_LANE = 85;
const AXIS_MIDDLE = 105;
const TICK_SPACING = 110;
const MARKER_REACH = 4;
const MARKERS_IN_TOOLTIP = 6;
const SHORTEST_DRAG = 3;
const KEY_STEPS = 20;
const UNSELECTED_VEIL = 0.7;

/** @param {Range} range */
export function rangeText({ first, last }) {
  return `${timeText(first * data.bucketMs)} to ${timeText((last + 1) * data.bucketMs)}`;
}

export class Timeline {
  /** @type {Range?} */
  range = null;

  #canvas = find('#timeline', HTMLCanvasElement);
  #collections = data.collections;
  #deopts = data.deopts;

  /** @type {number[][]} */
  #buckets = [];

  /** @type {number?} */
  #dragStart = null;

  #changed;

  /** @param {() => void} changed Called when the range has changed. */
  constructor(changed) {
    const canvas = this.#canvas;

    this.#changed = changed;
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      this.#dragStart = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('lostpointercapture', () => this.#select(this.range));
    canvas.addEventListener('pointerup', (event) => this.#drag(event));
    canvas.addEventListener('pointerleave', (event) => showTooltip(event, []));
    canvas.addEventListener('keydown', (event) => this.#press(event));
    byId('clear-range').addEventListener('click', () => {
      this.#select(null);
      canvas.focus();
    });
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** @param {import('./data.mjs').Thread[]} threads */
  show(threads) {
    const isAll = threads.length === data.threads.length;

    /** @param {import('./data.mjs').Marker} marker */
    const isShown = ({ pid, isolate }) =>
      isAll || threads.some((thread) => thread.pid === pid && thread.isolate === isolate);

    this.#buckets = tiersOverTime(threads);
    this.#collections = data.collections.filter(isShown);
    this.#deopts = data.deopts.filter(isShown);
    this.draw();

    byId('markers').textContent = [
      markerCount(this.#collections, data.collections, data.collectionCount, 'collection'),
      data.deoptCount === null
        ? 'deoptimisations not recorded'
        : markerCount(this.#deopts, data.deopts, data.deoptCount, 'deoptimisation'),
    ].join(' · ');
  }

  draw() {
    const context = freshContext(this.#canvas);

    this.#drawTiers(context);
    this.#drawMarkers(context);
    this.#drawAxis(context);
    if (this.range) this.#drawRange(context, this.range);
  }

  get #bucketWidth() {
    return (this.#canvas.clientWidth - GUTTER) / data.bucketCount;
  }

  /** @param {number} bucket */
  #edgeOf(bucket) {
    return Math.round(GUTTER + bucket * this.#bucketWidth);
  }

  /** @param {number} ms */
  #placeOf(ms) {
    return this.#edgeOf(Math.max(ms, 0) / data.bucketMs);
  }

  /** @param {number} x */
  #bucketAt(x) {
    return Math.min(
      Math.max(Math.floor((x - GUTTER) / this.#bucketWidth), 0),
      data.bucketCount - 1,
    );
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawTiers(context) {
    const sums = this.#buckets.map((weights) => weights.reduce((sum, weight) => sum + weight));
    const scale = CHART_HEIGHT / Math.max(...sums, 1);

    this.#buckets.forEach((weights, bucket) => {
      const left = this.#edgeOf(bucket);
      const width = this.#edgeOf(bucket + 1) - left;
      let top = CHART_HEIGHT;

      weights.forEach((weight, tier) => {
        if (!weight) return;
        top -= weight * scale;
        context.fillStyle = tierColor(tier);
        context.fillRect(left, top, width, weight * scale);
      });
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawMarkers(context) {
    context.fillStyle = themeColor('wash');
    for (const lane of [COLLECTION_LANE, DEOPT_LANE])
      context.fillRect(GUTTER, lane, this.#canvas.clientWidth, LANE_HEIGHT);

    context.fillStyle = tierColor(data.tiers.indexOf('GC'));
    for (const { ms, duration, isMajor } of this.#collections) {
      const left = this.#placeOf(ms);
      const width = Math.max(this.#placeOf(ms + duration) - left, 1);
      const inset = isMajor ? 0 : 2;

      context.fillRect(left, COLLECTION_LANE + inset, width, LANE_HEIGHT - 2 * inset);
    }

    context.fillStyle = themeColor('text');
    for (const { ms } of this.#deopts) {
      const x = this.#placeOf(ms);

      context.beginPath();
      context.moveTo(x, DEOPT_LANE);
      context.lineTo(x + MARKER_REACH, DEOPT_LANE + LANE_HEIGHT);
      context.lineTo(x - MARKER_REACH, DEOPT_LANE + LANE_HEIGHT);
      context.fill();
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawAxis(context) {
    const least = (TICK_SPACING / Math.max(this.#bucketWidth, Number.EPSILON)) * data.bucketMs;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);

    context.fillStyle = themeColor('muted');
    context.fillText(data.weightIsTime ? 'CPU' : 'Events', 0, CHART_HEIGHT / 2);
    context.fillText('GC', 0, COLLECTION_LANE + LANE_HEIGHT / 2);
    context.fillText('Deopt', 0, DEOPT_LANE + LANE_HEIGHT / 2 + 1);

    for (let ms = 0; this.#placeOf(ms) < this.#canvas.clientWidth - GUTTER; ms += step) {
      context.fillRect(this.#placeOf(ms), AXIS_MIDDLE - LANE_HEIGHT, 1, LANE_HEIGHT);
      context.fillText(timeText(ms), this.#placeOf(ms) + MARKER_REACH, AXIS_MIDDLE);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Range} range */
  #drawRange(context, { first, last }) {
    const left = this.#edgeOf(first);
    const right = this.#edgeOf(last + 1);
    const height = DEOPT_LANE + LANE_HEIGHT;

    context.globalAlpha = UNSELECTED_VEIL;
    context.fillStyle = themeColor('card');
    context.fillRect(GUTTER, 0, left - GUTTER, height);
    context.fillRect(right, 0, this.#canvas.clientWidth, height);

    context.globalAlpha = 1;
    context.strokeStyle = themeColor('accent');
    context.lineWidth = 2;
    context.strokeRect(left, 1, right - left, height);
  }

  /** @param {Range?} range */
  #select(range) {
    this.range = range;
    this.#dragStart = null;
    byId('clear-range').hidden = !range;
    this.draw();
    this.#changed();
  }

  /** A click without a drag clears the range. @param {PointerEvent} event */
  #drag({ offsetX }) {
    if (this.#dragStart === null) return;

    const ends = [this.#bucketAt(this.#dragStart), this.#bucketAt(offsetX)];
    const isDrag = Math.abs(offsetX - this.#dragStart) >= SHORTEST_DRAG;

    this.range = isDrag ? { first: Math.min(...ends), last: Math.max(...ends) } : null;
    this.draw();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    this.#drag(event);

    if (this.#dragStart === null) showTooltip(event, this.#describe(event));
    else showTooltip(event, this.range ? [rangeText(this.range)] : []);
  }

  /** @param {PointerEvent} event */
  #describe({ offsetX, offsetY }) {
    const bucket = this.#bucketAt(offsetX);

    if (offsetY < COLLECTION_LANE)
      return [rangeText({ first: bucket, last: bucket }), ...tierShares(this.#buckets[bucket])];

    /** @param {{ms: number, duration?: number}} marker */
    const isNear = ({ ms, duration = 0 }) =>
      offsetX >= this.#placeOf(ms) - MARKER_REACH &&
      offsetX <= this.#placeOf(ms + duration) + MARKER_REACH;

    const lines =
      offsetY < DEOPT_LANE
        ? this.#collections
            .filter(isNear)
            .map((gc) => `${gc.isMajor ? 'Major' : 'Minor'}, ${timeText(gc.duration)}`)
        : this.#deopts.filter(isNear).map(({ name, reason }) => `${name}: ${reason}`);
    const title = plural(lines.length, offsetY < DEOPT_LANE ? 'collection' : 'deoptimisation');

    return lines.length ? [title, ...lines.slice(0, MARKERS_IN_TOOLTIP)] : [];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const size = Math.ceil(data.bucketCount / KEY_STEPS);
    const end = data.bucketCount - 1;

    if (event.key === 'Escape') this.#select(null);
    if (!direction || event.altKey) return;
    event.preventDefault();

    if (!this.range) {
      this.#select({ first: 0, last: size - 1 });
      return;
    }

    const { first, last } = this.range;
    const step = Math.min(
      Math.max(direction * size, event.shiftKey ? first - last : -first),
      end - last,
    );
    this.#select({ first: event.shiftKey ? first : first + step, last: last + step });
  }
}

/** @param {unknown[]} shown @param {unknown[]} kept @param {number} count @param {string} noun */
function markerCount(shown, kept, count, noun) {
  return plural(shown.length, noun) + (kept.length < count ? ` shown of ${countText(count)}` : '');
}
