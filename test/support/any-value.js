// Generates values of every kind that the codec copies.
const fc = require('fast-check');

class Point {
  x = 1;
  computed() {
    return this.x;
  }
}

/** They would end a string or a comment in code that quoted them. */
const BREAKING_OUT = ['"]; throw 1; //', "'}; throw 1; //", '`${1}`', '\\', '\\"', '*/', '\n', '\u2028', 'key0', ''];

const anyUnit = fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code));
const strings = fc.oneof(
  fc.string({ maxLength: 40 }),
  fc.string({ unit: anyUnit, maxLength: 40 }),
  fc.constantFrom(
    '__proto__',
    'constructor',
    'toString',
    'length',
    ...BREAKING_OUT,
    '0',
    '4294967295',
    'ÿ',
    '\ud800',
    'x'.repeat(70_000),
  ),
);
const viewClasses = [
  Int8Array,
  Uint8ClampedArray,
  Uint16Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  DataView,
];
const buffers = fc
  .oneof(fc.nat(6), fc.constant(1000))
  .chain((words) => fc.integer().map((seed) => Uint8Array.from({ length: 8 * words }, (_, i) => seed + i).buffer));
const leaves = fc.oneof(
  fc.constantFrom(undefined, null, true, false, -0, 2 ** 31, -(2 ** 31)),
  fc.integer(),
  fc.double(),
  fc.bigInt(),
  strings,
  fc.date(),
  fc.constantFrom(/a[/\n]/giu, new RegExp(''), Object.assign(/b/y, { lastIndex: 1 })),
  fc.oneof(fc.double(), strings, fc.boolean(), fc.bigInt()).map(Object),
  fc.tuple(fc.constantFrom(Error, TypeError, RangeError), strings).map(([Class, message]) => new Class(message)),
  buffers,
  fc.nat(9).map((length) => new ArrayBuffer(length, { maxByteLength: 16 })),
  fc.tuple(fc.constantFrom(...viewClasses), buffers).map(([View, buffer]) => new View(buffer)),
  // A part of a buffer that is also sent whole.
  buffers.map((buffer) => [new Uint8Array(buffer).subarray(3, 5), new Uint8Array(buffer).subarray(8), buffer]),
);

const put = (object, key, value) => Object.defineProperty(object, key, { value, enumerable: true, configurable: true });
const containers = {
  object: [() => ({}), put],
  bare: [() => Object.create(null), put],
  instance: [() => new Point(), put],
  array: [() => [], (array, _, value) => array.push(value)],
  sparse: [() => new Array(3), (array, key, value) => put(array, key === 'length' ? 1 : key, value)],
  map: [() => new Map(), (map, key, value) => map.set(key.length % 2 ? key : value, value)],
  set: [() => new Set(), (set, _, value) => set.add(value)],
};

/** Containers whose entries are leaves or any of the containers, so there are cycles and repeats. */
const graphs = fc
  .array(
    fc.record({
      kind: fc.constantFrom(...Object.keys(containers)),
      entries: fc.array(fc.tuple(strings, fc.oneof(fc.record({ leaf: leaves }), fc.record({ link: fc.nat() }))), {
        maxLength: 6,
      }),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((plans) => {
    const nodes = plans.map(({ kind }) => containers[kind][0]());
    plans.forEach(({ kind, entries }, i) => {
      for (const [key, { leaf, link }] of entries) {
        containers[kind][1](nodes[i], key, link === undefined ? leaf : nodes[link % nodes.length]);
      }
    });
    return nodes;
  });

/** Deeper than the codec goes at once, and not too deep for `portrait`. */
const LONGEST_CHAIN = 300;

/** So many objects with the same keys that the codec goes through all its ways to copy them. */
const tables = fc
  .record({
    keys: fc.uniqueArray(
      strings.filter((key) => key.length < 100),
      { maxLength: 5 },
    ),
    cells: fc.array(
      fc.oneof(
        leaves.filter((leaf) => !(leaf?.length > 100)),
        fc.constant(Point),
      ),
      { minLength: 1, maxLength: 7 },
    ),
    length: fc.constantFrom(30, 300, 1100),
  })
  .map(({ keys, cells, length }) => {
    const rows = Array.from({ length }, () => ({}));
    rows.forEach((row, i) =>
      keys.forEach((key, column) => {
        const cell = cells[(i + column) % cells.length];
        // Point stands for a link to another row, and such chains are deep.
        put(row, key, cell === Point ? rows[(i + cells.length) % Math.min(length, LONGEST_CHAIN)] : cell);
      }),
    );
    return rows;
  });

exports.tables = tables;
exports.values = fc.oneof(
  { arbitrary: leaves, weight: 4 },
  { arbitrary: graphs, weight: 4 },
  { arbitrary: tables, weight: 1 },
);
