// Spends most of its time collecting garbage.
'use strict';

const kept = Array(2e5).fill({});

for (let i = 0; i < 1.5e7; i++) kept[i % kept.length] = { i };
