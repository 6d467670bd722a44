// A large real program: the TypeScript compiler translates lodash.
'use strict';

const fs = require('node:fs');
const ts = require('typescript');

const source = fs.readFileSync(require.resolve('lodash/lodash.js'), 'utf8');
const { outputText } = ts.transpileModule(source, { compilerOptions: { target: 'es5' } });

console.log(outputText.length);
