// webpack bundles and minifies some hundreds of lodash's modules.
'use strict';

const path = require('node:path');
const webpack = require('webpack');

const entry = ['array', 'collection', 'object', 'string'].map((name) =>
  require.resolve(`lodash/${name}.js`),
);

webpack({ mode: 'production', entry, output: { path: path.resolve('bundled') } }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});
