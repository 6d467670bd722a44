// The TypeScript compiler translates lodash as many times as it is told.
'use strict';

const fs = require('node:fs');
const ts = require('typescript');

const source = fs.readFileSync(require.resolve('lodash/lodash.js'), 'utf8');

for (let pass = 0; pass < Number(process.argv[2]); pass++)
  ts.transpileModule(source, { compilerOptions: { target: 'es5' } });
