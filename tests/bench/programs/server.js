// An HTTP server that filters, sorts and serialises a small table. It prints its port.
'use strict';

const http = require('node:http');

const items = Array.from({ length: 200 }, (_, id) => ({ id, name: `item ${id}`, price: (id * 37) % 101 }));

function answer(request, response) {
  const limit = Number(new URL(request.url, 'http://localhost').searchParams.get('limit'));
  const chosen = items.filter(({ price }) => price < limit).sort((a, b) => a.price - b.price);

  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(chosen));
}

const server = http.createServer(answer).listen(0, '127.0.0.1', () => console.log(server.address().port));

process.stdin.on('end', () => process.exit()).resume();
