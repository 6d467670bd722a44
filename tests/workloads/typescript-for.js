// The TypeScript compiler translates lodash again and again, for as many CPU seconds as it is told.
'use strict';

const fs = require('node:fs');
const ts = require('typescript');

const source = fs.readFileSync(require.resolve('lodash/lodash.js'), 'utf8');
const microseconds = Number(process.argv[2]) * 1e6;

while (process.cpuUsage().user < microseconds)
  ts.transpileModule(source, { compilerOptions: { target: 'es5' } });
