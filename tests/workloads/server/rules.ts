// Each request brings a kind of rule that the optimised code has never seen.
let requests = 0;

// prettier-ignore
function priceAfterRule(price: number, kind: number): number {
  switch (kind) {
    case 1: return price - 2;
    case 2: return price ^ 3;
    case 3: return price | 4;
    case 4: return price + 5;
    case 5: return price - 6;
    case 6: return price ^ 7;
    case 7: return price | 8;
    case 8: return price + 9;
    case 9: return price - 10;
    case 10: return price ^ 11;
    case 11: return price | 12;
    case 12: return price + 13;
    case 13: return price - 14;
    case 14: return price ^ 15;
    case 15: return price | 16;
    case 16: return price + 17;
    case 17: return price - 18;
    case 18: return price ^ 19;
    case 19: return price | 20;
    case 20: return price + 21;
    case 21: return price - 22;
    case 22: return price ^ 23;
    case 23: return price | 24;
    case 24: return price + 25;
    default: return (price * 3) & 0xffff;
  }
}

// Calls through this list cannot be inlined, so it is the function above that is deoptimised.
const pricers = [priceAfterRule, Math.min, Math.max];

export function applyRules(): number {
  const calls = 300_000;
  let price = 1;

  requests++;
  for (let i = 0; i <= calls; i++) {
    price = pricers[i % pricers.length](price + 1, Math.floor(i / calls) * requests);
  }
  return price;
}
