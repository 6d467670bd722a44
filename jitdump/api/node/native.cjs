// Loads libperfjs.so as an addon.
'use strict';

const { constants } = require('node:os');
const path = require('node:path');

/**
 * @typedef {object} Native
 * @property {() => Record<string, number>} attach Starts logging this thread's code. Gives the
 *   descriptors of the logs that have no name in the file system, by the names they would have.
 * @property {() => number} threadId The kernel's.
 * @property {(session: object, messageFile: string, ...argv: string[]) => number} startRecorder
 *   Returns once it is sampling, or gives 0 if it failed and wrote why.
 * @property {(session: object) => void} finishRecorder Returns once the recording is complete.
 * @property {() => number} canMeasure
 * @property {(target: object, events: number) => number} createMeasurement Gives those measured.
 * @property {(target: object) => void} startMeasurement
 * @property {(target: object) => void} stopMeasurement
 * @property {(target: object) => void} resetMeasurement
 * @property {(target: object) => void} closeMeasurement
 * @property {(target: object, index: number) => number} getCount
 * @property {(target: object, index: number, count: number) => void} setCount
 */

const addon = { exports: /** @type {Native} */ ({}) };

// Global, so that other addons find perfjs_measurement_extract().
const { RTLD_LAZY, RTLD_GLOBAL } = constants.dlopen;
process.dlopen(addon, path.join(__dirname, 'libperfjs.so'), RTLD_LAZY | RTLD_GLOBAL);

module.exports = addon.exports;
