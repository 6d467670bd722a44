'use strict';

const { PerfMeasurement } = require('./measurement.cjs');
const { profile } = require('./profile.cjs');

module.exports = { profile, PerfMeasurement };
