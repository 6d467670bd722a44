// One function stays in each compiler's tier, if maximumOptimizationCandidateBytecodeCost is 300.
// Under Bun it prints the engine's own profile, as `jsc --sample` does.
const engine = typeof process === 'undefined' ? globalThis : require('bun:jsc');

const loop = (steps, body) =>
  new Function('x', `for (let i = 0; i < ${steps}; i++) { ${body} } return x;`);
const step = 'x = (x * 31 + i) & 0xffff;';
const [inBaseline, inDfg, inFtl] = [loop(500, step.repeat(40)), loop(3e4, step), loop(5e4, step)];

engine.noFTL(inDfg);
for (const work of [inBaseline, inDfg, inFtl]) engine.noInline(work);

function run() {
  for (let i = 0; i < 6000; i++) inFtl(inDfg(inBaseline(i)));
}

if (engine === globalThis) run();
else console.log(engine.profile(run, 500).bytecodes);
