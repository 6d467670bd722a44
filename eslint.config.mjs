import js from '@eslint/js';
import globals from 'globals';

/** @type {import('eslint').Linter.Config[]} */
export default [
  { ignores: ['build/', '.deps/'] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.nodeBuiltin },
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
  {
    files: ['perf-js/output/html/page/*.mjs', 'tests/e2e/html.test.mjs'],
    languageOptions: { globals: globals.browser },
  },
];
