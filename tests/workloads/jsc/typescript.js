// The TypeScript compiler translates lodash, under Bun or jsc: typescript.js COMPILER LIBRARY
const isShell = typeof process === 'undefined';
const [compiler, library] = isShell ? globalThis.arguments : process.argv.slice(2);

if (isShell) globalThis.load(compiler);

const typescript = isShell ? globalThis.ts : require(compiler);
const source = isShell ? globalThis.readFile(library) : require('fs').readFileSync(library, 'utf8');

typescript.transpileModule(source, { compilerOptions: { target: 'es5' } });
