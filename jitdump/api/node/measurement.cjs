// PerfMeasurement, as in SpiderMonkey.
'use strict';

const native = require('./native.cjs');

// In the order of their bits.
const FIELDS = [
  'cpu_cycles',
  'instructions',
  'cache_references',
  'cache_misses',
  'branch_instructions',
  'branch_misses',
  'bus_cycles',
  'page_faults',
  'major_page_faults',
  'context_switches',
  'cpu_migrations',
];

class PerfMeasurement {
  #eventsMeasured;

  /** @param {number} events a mask of the class's constants */
  constructor(events) {
    if (!Number.isInteger(events))
      throw new TypeError('PerfMeasurement takes a mask of events, such as PerfMeasurement.ALL');
    this.#eventsMeasured = native.createMeasurement(this, events);
  }

  static canMeasureSomething() {
    return native.canMeasure() !== 0;
  }

  canMeasureSomething() {
    return PerfMeasurement.canMeasureSomething();
  }

  get eventsMeasured() {
    return this.#eventsMeasured;
  }

  start() {
    native.startMeasurement(this);
  }

  stop() {
    native.stopMeasurement(this);
  }

  reset() {
    native.resetMeasurement(this);
  }

  close() {
    native.closeMeasurement(this);
  }
}

/** @param {string} name @param {number} value */
function defineConstant(name, value) {
  Object.defineProperty(PerfMeasurement, name, { value, enumerable: true });
}

defineConstant('ALL', 2 ** FIELDS.length - 1);
defineConstant('NUM_MEASURABLE_EVENTS', FIELDS.length);

FIELDS.forEach((field, index) => {
  defineConstant(field.toUpperCase(), 1 << index);
  Object.defineProperty(PerfMeasurement.prototype, field, {
    enumerable: true,
    get() {
      return native.getCount(this, index);
    },
    set(count) {
      native.setCount(this, index, count);
    },
  });
});

// Early releases of Node 18 and 20 lack the symbol, and transpilers then use this one.
Object.defineProperty(PerfMeasurement.prototype, Symbol.dispose ?? Symbol.for('Symbol.dispose'), {
  value: PerfMeasurement.prototype.close,
});

module.exports = { PerfMeasurement };
