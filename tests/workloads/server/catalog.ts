interface Product {
  weight: number;
}

const products: Product[] = Array.from({ length: 1000 }, (_, i) => ({
  [`option${i % 40}`]: true,
  weight: i,
}));

export function sumWeights(): number {
  let total = 0;

  for (let pass = 0; pass < 2000; pass++) {
    for (let i = 0; i < products.length; i++) {
      total = (total + products[i].weight) | 0; // megamorphic
    }
  }
  return total;
}

const entries: object[] = new Array(100_000).fill(products);

export function buildIndex(): number {
  for (let i = 0; i < 3 * entries.length; i++) {
    entries[i % entries.length] = { id: i, tags: [i, i, i], next: { id: i } }; // allocation
  }
  return entries.length;
}
