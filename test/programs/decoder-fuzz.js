// Gives the decoder bytes that no encoder wrote. The argument names their kind; FUZZ_RUNS and FUZZ_SEED vary the run.
const { ok, strictEqual } = require('node:assert');
const { getHeapStatistics } = require('node:v8');
const { Script, createContext } = require('node:vm');
const fc = require('fast-check');
const { values } = require('../support/any-value');
const { classes, forms } = require('../support/bare-codec');
const portrait = require('../support/portrait');
const { Tag } = require('../../lib/native/protocol.ts');

/** Only the way out of a hang. */
const TIMEOUT_MS = 10_000;
/** A byte can stand for an empty Map. The rest is for the mailbox, all of which a wrong length may read. */
const mostGrowth = (size) => 256 * size + 8 * 2 ** 20;

const BATCH = { minLength: 20, maxLength: 20 };

const guarded = createContext({ work: undefined });
const callWork = new Script('work()');
const outcomes = { returned: 0, threw: 0 };

function memoryInUse() {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

function survive(form, message, inMailbox, length) {
  const before = memoryInUse();
  try {
    forms[form].decode(message, inMailbox, length);
    outcomes.returned++;
  } catch {
    outcomes.threw++;
  }
  const grown = memoryInUse() - before;
  ok(grown < mostGrowth(message.bytes.length), `${message.bytes.length} bytes have cost ${grown}`);
}

/** Turns a hang into a failure that names its input. */
function surviveAll(form, messages, inMailbox, length) {
  guarded.work = () => messages.forEach((message) => survive(form, message, inMailbox, length));
  callWork.runInContext(guarded, { timeout: TIMEOUT_MS });
}

const int32 = (value) => [...new Uint8Array(Int32Array.of(value).buffer)];
const tags = fc.nat(Tag.End + 1);
/** Lengths that lead back to an earlier byte, or far ahead, or that V8 would allocate at once. */
const lengths = fc.oneof(fc.integer({ min: -16, max: 32 }), fc.constantFrom(30_000_000, 2 ** 31 - 1), fc.integer());
const pieces = fc.oneof(
  tags.map((tag) => [tag]),
  fc.nat(255).map((byte) => [byte]),
  lengths.map(int32),
  fc.tuple(tags, lengths).map(([tag, length]) => [tag, ...int32(length)]),
);
const edits = fc.record({
  at: fc.nat(),
  piece: pieces,
  how: fc.constantFrom('replace', 'replace', 'insert', 'drop', 'cut'),
});

function edit(bytes, { at, piece, how }) {
  // Tags and lengths are few among the bytes of text and buffers, so aim at what could be one.
  const anywhere = at % (bytes.length + 1);
  const start =
    anywhere +
    Math.max(
      0,
      bytes.subarray(anywhere).findIndex((byte) => byte <= Tag.End),
    );
  const [added, removed] = {
    replace: [piece, piece.length],
    insert: [piece, 0],
    drop: [[], piece.length],
    cut: [[], Infinity],
  }[how];
  return new Uint8Array(Buffer.concat([bytes.subarray(0, start), Buffer.from(added), bytes.subarray(start + removed)]));
}

/** Made before any measuring, since the first loads the whole of fetch. */
const headers = new Headers({ accept: '*/*' });

/** Each gives a value the parts of the format that `structuredClone` has nothing like. */
const wrappers = {
  instance: (inner) => new classes.Open(inner),
  saved: (inner) => new classes.Sealed(inner),
  web: (inner) => ({ url: new URL('https://example.com/'), query: new URLSearchParams('a=1'), headers, inner }),
};

const anyForm = fc.constantFrom(...Object.keys(forms));
const properties = {
  mutated: fc.property(
    anyForm,
    fc.array(values, { minLength: 1, maxLength: 2 }),
    fc.array(fc.array(edits, { minLength: 1, maxLength: 3 }), BATCH),
    fc.boolean(),
    fc.option(fc.constantFrom(...Object.keys(wrappers)), { freq: 2 }),
    (form, list, variants, inMailbox, wrapper) => {
      const message = forms[form].encode(wrapper ? list.map(wrappers[wrapper]) : list);
      const back = forms[form].decode(message, inMailbox, list.length).map((copy) => (wrapper ? copy.inner : copy));
      list.forEach((value, i) => strictEqual(portrait(back[i]), portrait(structuredClone(value))));
      const mutants = variants.map((changes) => ({ ...message, bytes: changes.reduce(edit, message.bytes) }));
      surviveAll(form, mutants, inMailbox, list.length);
    },
  ),
  random: fc.property(
    anyForm,
    fc.array(
      fc.oneof(
        fc.uint8Array(),
        fc.array(pieces).map((all) => Uint8Array.from(all.flat())),
      ),
      BATCH,
    ),
    fc.boolean(),
    (form, inputs, inMailbox) => {
      surviveAll(
        form,
        inputs.map((bytes) => ({ bytes, attachments: [] })),
        inMailbox,
        4,
      );
    },
  ),
};

const { FUZZ_RUNS = 10_000, FUZZ_SEED = 1 } = process.env;
// Shrinking a hang would wait for it again at each step.
fc.assert(properties[process.argv[2]], {
  seed: Number(FUZZ_SEED),
  numRuns: Math.ceil(FUZZ_RUNS / BATCH.maxLength),
  endOnFailure: true,
});
console.log(JSON.stringify(outcomes));
