// One function of each form. The test finds each by the comment that gives its name.
type Step = (rounds: number) => number;

export function declared(rounds: number): number { // name: declared
  let total = '😀😀 é'.length; for (let i = 0; i < rounds; i++) total = (total * 31 + i) % 1009; // hot
  return total;
}

export const arrow: Step = (rounds) => { // name: arrow
  return declared(rounds) + 1;
};

export const expression = function (rounds: number): number { // name: expression
  return arrow(rounds) + 2;
};

export const handlers = {
  property: (rounds: number): number => expression(rounds) + 3, // name: property
};

function usedOnce<T extends number>(rounds: T): number { // name: usedOnce
  return handlers.property(rounds) + 4;
}

export class Basket {
  rounds: number;
  total: number;

  constructor(rounds: number) { // name: Basket
    this.rounds = rounds;
    this.total = this.method(usedOnce);
  }

  method(step: Step): number { // name: method
    return step(this.rounds) + this.size;
  }

  get size(): number { // name: get size
    return declared(this.rounds);
  }
}

export async function größe(): Promise<void> { // name: größe
  const cpuMs = () => process.cpuUsage().user / 1000;
  const end = cpuMs() + 250;

  while (cpuMs() < end) new Basket(20000);
}

Object.assign(globalThis, { declared, arrow, expression, handlers, Basket, größe });
größe();
