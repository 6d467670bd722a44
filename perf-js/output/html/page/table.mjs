// The sortable table of functions.
import { byId, element, find } from './dom.mjs';
import { amountText, countText, percentText } from './figures.mjs';
import { tierBar } from './palette.mjs';

/**
 * @typedef {import('./selection.mjs').FunctionRow} FunctionRow
 * @typedef {import('./data.mjs').Func} Func
 */

const ROWS_AT_A_TIME = 100;

/** How each column sorts at first. @type {Record<string, (a: FunctionRow, b: FunctionRow) => number>} */
const ORDERS = {
  self: (a, b) => b.self.weight - a.self.weight,
  total: (a, b) => b.total.weight - a.total.weight,
  name: (a, b) => collator.compare(a.func.name, b.func.name),
  place: (a, b) => collator.compare(a.func.place, b.func.place),
};

const collator = new Intl.Collator('en', { numeric: true });

export class FunctionTable {
  #body = find('#functions tbody', HTMLElement);
  #headings = [...document.querySelectorAll('th')].filter((heading) => heading.dataset.key);
  #key = 'self';
  #isReversed = false;
  #limit = ROWS_AT_A_TIME;

  /** @type {FunctionRow[]} */
  #rows = [];

  /** @type {Func?} */
  #chosen = null;

  #slice;
  #choose;

  /** @param {import('./selection.mjs').Slice} slice @param {(func: Func) => void} choose */
  constructor(slice, choose) {
    this.#slice = slice;
    this.#choose = choose;

    for (const heading of this.#headings) {
      heading.addEventListener('click', () => {
        this.#isReversed = heading.dataset.key === this.#key && !this.#isReversed;
        this.#key = heading.dataset.key ?? this.#key;
        this.#fill();
      });
    }

    byId('more').addEventListener('click', () => {
      this.#limit *= 2;
      this.#fill();
    });
  }

  /** @param {import('./selection.mjs').Slice} slice @param {(func: Func) => boolean} isListed */
  show(slice, isListed) {
    this.#slice = slice;
    this.#rows = slice.rows.filter((row) => isListed(row.func));
    this.#limit = ROWS_AT_A_TIME;
    this.#fill();
  }

  /** @param {Func} func */
  mark(func) {
    this.#chosen = func;
    [...this.#body.children].forEach((line, index) => {
      line.ariaCurrent = String(this.#rows[index]?.func === func);
    });
  }

  #fill() {
    const order = ORDERS[this.#key];
    const isDescending = ['self', 'total'].includes(this.#key) !== this.#isReversed;
    const direction = isDescending ? 'descending' : 'ascending';
    const unlisted = this.#rows.length - this.#limit;

    for (const heading of this.#headings)
      heading.ariaSort = heading.dataset.key === this.#key ? direction : null;

    this.#rows.sort((a, b) => (this.#isReversed ? order(b, a) : order(a, b)));
    this.#body.replaceChildren(...this.#rows.slice(0, this.#limit).map((row) => this.#line(row)));
    if (this.#chosen) this.mark(this.#chosen);

    byId('more').hidden = unlisted <= 0;
    byId('more').textContent = `Show more (${countText(unlisted)} left)`;
  }

  /** @param {FunctionRow} row */
  #line({ func, self, total, tiers }) {
    const { all, isFolded, isWhole } = this.#slice;
    const isBound = isFolded && (!isWhole || !func.total.samples);
    const line = element(
      'tr',
      '',
      element('td', 'number', countText(self.samples)),
      element('td', 'number', percentText(self.weight, all.weight)),
      element('td', 'number', (isBound ? '≥' : '') + percentText(total.weight, all.weight)),
      element('td', '', tierBar(tiers, self.weight)),
      element('td', '', element('button', 'link', func.name)),
      element('td', 'muted place', element('bdi', '', func.place)),
    );

    line.title = `${func.name}\n${func.place}\nSelf: ${amountText(self)}\nTotal: ${amountText(total)}`;
    line.addEventListener('click', () => this.#choose(func));
    return line;
  }
}
