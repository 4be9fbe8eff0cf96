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

for (const [kind, { make, sizeOf }] of Object.entries(KINDS)) {
  for (const [label, size] of Object.entries(SIZES)) {
    exports[`payload ${kind} ${label}`] = {
      unit: 'µs',
      target: kind === 'Buffer' && size <= SIZES['64 KB'] ? 2 : 1 / 1.05,
      rounds: 3,
      ours: ['green-arena'],
      peers:
        kind === 'transferred'
          ? ['piscina/2', 'tinypool/2', 'workerpool']
          : ['piscina/2', 'tinypool/2', 'poolifier/Infinity'],
      async measure(contender, threads) {
        const echo = (await start(contender, threads)).method(kind === 'transferred' ? 'moveBack' : 'echo');
        // What comes back is sent again, since a transfer leaves nothing behind.
        let values = Array.from({ length: size > SIZES['64 KB'] ? 2 * threads : 32 }, () => make(size));
        const round = async () => {
          const copies = await Promise.all(values.map((value) => echo(value)));
          for (const copy of copies) expect(sizeOf(copy), size);
          if (kind === 'transferred') values = copies;
        };
        return (1000 * (await timeWarm(round))) / values.length;
      },
    };
  }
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
