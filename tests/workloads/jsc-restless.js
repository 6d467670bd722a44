// For Bun and jsc. It makes the engine compile, link, exit from and discard code in every tier,
// around names and strings that look like the engine's diagnostic text.
const print = globalThis.print ?? console.log;
const printError = globalThis.printErr ?? console.error;

const oddNames = {
  'cut\0short'() {
    return 1;
  },
  'two\nlines'() {
    return 2;
  },
  ' indented'() {
    return 3;
  },
  'Jettisoning cargo'() {
    return 4;
  },
};

const SOURCE = `
  const operations = [(x) => x + 1, (x) => x * 2, (x) => x - 3];
  return function work(point, count) {
    let total = 0;
    for (let i = 0; i < count; i++) {
      total += operations[i % 3](point.x) % 7;
      if (point.label === 'SECRET-LITERAL\\n') total++;
      if (point.label === '\\n') total++;
      if (point.label === '\\n    (End Of Slow Path)\\n    (End Of Main Path)\\n') total++;
    }
    return total;
  };`;

let total = oddNames['cut\0short']() + oddNames['two\nlines']();

for (let round = 0; round < 4; round++) {
  const work = new Function(`${SOURCE} // ${round}`)();

  for (let i = 0; i < 1500; i++) total += work({ x: i, label: 'a' }, 300);
  for (let i = 0; i < 300; i++) total += work({ label: '\n', x: i + 0.5, [`key${i % 9}`]: i }, 30);

  if (globalThis.Bun) globalThis.Bun.gc(true);
  else globalThis.fullGC();
}

total += oddNames[' indented']() + oddNames['Jettisoning cargo']();

printError('SECRET-ERROR#AbCdEf:[0x7f0000001000->0x7f0000002000, NoneFunctionCall, 9]');
printError('Generated JIT code for the program');
print(total);
