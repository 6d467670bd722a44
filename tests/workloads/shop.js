// The example that scripts/demo profiles: a shop's nightly job. It reads orders, prices them with
// each customer's own discount rule, plans the deliveries and writes invoices.
'use strict';

const RUN_MS = 2000;
const ORDERS_PER_CUSTOMER = 120;
const PRODUCTS = 500;

let seed = 1;

function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

const catalogue = new Map();
for (let i = 0; i < PRODUCTS; i++) {
  catalogue.set(`SKU${i}`, { cents: 199 + random(9000), taxRate: i % 3 ? 0.19 : 0.07 });
}

function makeOrderLine() {
  const items = Array.from(
    { length: 2 + random(8) },
    () => `SKU${random(PRODUCTS)}*${1 + random(5)}`,
  );
  return `${48 + random(4000) / 1000},${8 + random(5000) / 1000},${items.join(' ')}`;
}

function parseItem(text) {
  const star = text.indexOf('*');
  return { sku: text.slice(0, star), quantity: Number(text.slice(star + 1)) };
}

function parseOrder(line) {
  const [latitude, longitude, items] = line.split(',');
  return {
    latitude: Number(latitude),
    longitude: Number(longitude),
    items: items.split(' ').map(parseItem),
  };
}

// Every customer's rule is new code, which never runs long enough to be optimised.
function compileDiscountRule(customer) {
  const source = `return function discountRule(items) {
    let percent = 0;
    for (let i = 0; i < items.length; i++) {
      for (let j = 0; j < i; j++) {
        if (items[i].quantity + items[j].quantity > ${4 + random(5)}) percent++;
      }
    }
    return percent > 20 ? 20 : percent;
  };
  // customer ${customer}
  //# sourceURL=discount-rule.js`;

  return new Function(source)();
}

function withTax(cents, rate) {
  return Math.round(cents * (1 + rate));
}

function priceCart(items, discountPercent) {
  let total = 0;
  for (const { sku, quantity } of items) {
    const product = catalogue.get(sku);
    total += withTax(product.cents * quantity, product.taxRate);
  }
  return Math.round((total * (100 - discountPercent)) / 100);
}

function distance(from, to) {
  const north = (to.latitude - from.latitude) * 111.2;
  const east = (to.longitude - from.longitude) * 71.5;
  return Math.sqrt(north * north + east * east);
}

function reverseStops(stops, first, last) {
  for (; first < last; first++, last--) {
    const stop = stops[first];
    stops[first] = stops[last];
    stops[last] = stop;
  }
}

// One round of 2-opt: uncrosses each pair of legs that is shorter the other way round.
function shortenRoute(stops) {
  let improved = false;

  for (let i = 1; i < stops.length - 2; i++) {
    for (let j = i + 1; j < stops.length - 1; j++) {
      const now = distance(stops[i - 1], stops[i]) + distance(stops[j], stops[j + 1]);
      const swapped = distance(stops[i - 1], stops[j]) + distance(stops[i], stops[j + 1]);

      if (swapped < now - 1e-9) {
        reverseStops(stops, i, j);
        improved = true;
      }
    }
  }
  return improved;
}

function renderInvoice(order, cents) {
  const lines = order.items.map(({ sku, quantity }) => `${quantity} x ${sku}`);
  return JSON.stringify({ lines, total: (cents / 100).toFixed(2) });
}

function serveCustomer(customer, lines) {
  const orders = lines.map(parseOrder);
  const discountRule = compileDiscountRule(customer);

  while (shortenRoute(orders));

  return orders.map((order) =>
    renderInvoice(order, priceCart(order.items, discountRule(order.items))),
  );
}

function main() {
  const lines = Array.from({ length: 50 * ORDERS_PER_CUSTOMER }, makeOrderLine);
  const end = Date.now() + RUN_MS;
  let invoices = 0;

  for (let customer = 0; Date.now() < end; customer++) {
    const first = random(lines.length - ORDERS_PER_CUSTOMER);
    invoices += serveCustomer(customer, lines.slice(first, first + ORDERS_PER_CUSTOMER)).length;
  }

  console.log(`Wrote ${invoices} invoices.`);
}

main();
