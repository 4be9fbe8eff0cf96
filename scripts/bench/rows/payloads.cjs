// What it costs to send much, and to do a little real work.
const { pools, start } = require('../contenders.cjs');
const { expect, timeWarm } = require('../timing.cjs');

const SIZES = { '1 KB': 2 ** 10, '64 KB': 2 ** 16, '1 MB': 2 ** 20, '16 MB': 2 ** 24 };
/** About so many bytes of a tree are one leaf. */
const LEAF_BYTES = 64;

const makeBuffer = (size) => Buffer.from(new ArrayBuffer(size)).fill(7);
const sizeOfBytes = (bytes) => (bytes.at(-1) === 7 ? bytes.length : -1);

function makeTree(leaves, id = 0) {
  if (leaves === 1) return { id, name: `leaf ${id}`, weight: id / 7, tags: ['red', 'round'] };
  return { left: makeTree(leaves / 2, id), right: makeTree(leaves / 2, id + leaves / 2) };
}
const lastLeaf = (tree) => (tree.right ? lastLeaf(tree.right) : tree);

/** Each has `make(size)`, and `sizeOf`, which finds that size in what has come back. */
const KINDS = {
  string: { make: (size) => makeBuffer(size).toString('latin1'), sizeOf: (text) => text.length },
  Buffer: { make: makeBuffer, sizeOf: sizeOfBytes },
  tree: { make: (size) => makeTree(size / LEAF_BYTES), sizeOf: (tree) => (lastLeaf(tree).id + 1) * LEAF_BYTES },
  transferred: { make: makeBuffer, sizeOf: sizeOfBytes },
  shared: { make: (size) => new Uint8Array(new SharedArrayBuffer(size)).fill(7), sizeOf: sizeOfBytes },
};

const PEERS = ['piscina/2', 'tinypool/2', 'poolifier/Infinity'];

/** Echoes `count` values at once, each of which `check` is given when it has come back. */
const echoRow = ({ target, peers = PEERS, method = 'echo', count, make, check }) => ({
  unit: 'µs',
  target,
  rounds: 3,
  ours: ['green-arena'],
  peers,
  async measure(contender, threads) {
    const echo = (await start(contender, threads)).method(method);
    let values = Array.from({ length: count(threads) }, make);
    const round = async () => {
      const copies = await Promise.all(values.map((value) => echo(value)));
      copies.forEach(check);
      // What comes back is sent again, since a transfer leaves nothing behind.
      if (method === 'moveBack') values = copies;
    };
    return (1000 * (await timeWarm(round))) / values.length;
  },
});

for (const [kind, { make, sizeOf }] of Object.entries(KINDS)) {
  for (const [label, size] of Object.entries(SIZES)) {
    const isSmall = size <= SIZES['64 KB'];
    exports[`payload ${kind} ${label}`] = echoRow({
      target: kind === 'tree' ? 2.5 : kind === 'Buffer' && isSmall ? 2 : 1 / 1.05,
      ...(kind === 'transferred' && { method: 'moveBack', peers: ['piscina/2', 'tinypool/2', 'workerpool'] }),
      count: (threads) => (isSmall ? 32 : 2 * threads),
      make: () => make(size),
      check: (copy) => expect(sizeOf(copy), size),
    });
  }
}

const LIST_LENGTH = 10_000;
const makeEmail = (id) => `user${(id * 7919) % 100_003}@example.com`;
const makeRecord = (id) => ({ id, name: `User ${id}`, email: makeEmail(id), score: id / 7, active: id % 3 === 0 });

for (const [kind, target, makeItem] of [
  ['records', 2, makeRecord],
  ['strings', 1.2, makeEmail],
]) {
  exports[`payload ${kind}`] = echoRow({
    target,
    count: (threads) => 2 * threads,
    // As they would come from a request or a file.
    make: () => JSON.parse(JSON.stringify(Array.from({ length: LIST_LENGTH }, (_, id) => makeItem(id)))),
    check: (copy) => expect(JSON.stringify(copy.at(-1)), JSON.stringify(makeItem(LIST_LENGTH - 1))),
  });
}

exports['fine work'] = {
  unit: 'µs',
  target: 1.5,
  ours: ['green-arena'],
  peers: pools,
  references: ['serial'],
  async measure(contender, threads) {
    process.env.NODE_ENV = 'production';
    const serially = require('../work.cjs').render;
    const render = contender === 'serial' ? serially : (await start(contender, threads)).method('render');
    const pages = Array.from({ length: 500 }, (_, i) => ({ title: `Page ${i}`, rows: 10 }));
    const expected = pages.map((page) => serially(page));
    const round = async () => {
      (await Promise.all(pages.map((page) => render(page)))).forEach((html, i) => expect(html, expected[i]));
    };
    return (1000 * (await timeWarm(round))) / pages.length;
  },
};
