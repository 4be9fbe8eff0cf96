// The codec's own sources, with plain memory in the addon's place, so that a test can decode any bytes.
require('tsx/cjs');
const { Header, Word } = require('../../lib/native/protocol.ts');

const MESSAGE_BYTES = 65_536;

let attachments = [];
const addresses = [];
const native = {
  intern: (address) => addresses.push(address) - 1,
  addressOf: (id) => addresses[id],
  markLoaded() {},
  attach: (_, attachment) => attachments.push(ArrayBuffer.isView(attachment) ? attachment.slice().buffer : attachment),
  takeAttachment(_, index) {
    if (attachments[index] === undefined) throw new RangeError(`There is no attachment ${index}`);
    return attachments[index];
  },
  /** The shelf is one block, which begins at index 0. */
  unshelve: (shelf) => shelf,
};
const standIns = {
  'native/connection': { native },
  'native/addon': { NO_HANDLE: -1, addon: { mostMessageBytes: MESSAGE_BYTES } },
  'loading/loaders': { loadersOf: () => ({}) },
};
for (const [name, exports] of Object.entries(standIns)) {
  require.cache[require.resolve(`../../lib/${name}.ts`)] = { exports, loaded: true };
}

const { HEADER_BYTES, incoming, incomingWords, outgoing, words } = require('../../lib/native/mailbox.ts');
const { beginDecoding, decodeArguments, decodeShelved, finish } = require('../../lib/codec/decode.ts');
const { Encoder } = require('../../lib/codec/encode.ts');
const { copyable } = require('../../lib/codec/copyable.ts');
const { functionById } = require('../../lib/loading/task-function.ts');

class Open {
  constructor(inner) {
    this.inner = inner;
  }
}
class Sealed extends Open {}
copyable(module, Open);
copyable(module, Sealed, { save: ({ inner }) => inner, load: (inner) => new Sealed(inner) });
exports.classes = { Open, Sealed };

function encode(write) {
  attachments = [];
  const encoder = Encoder.begin({ name: 'a test' }, 'value');
  try {
    write(encoder);
    const size = words[Word.Size];
    const bytes = size > 0 ? outgoing.subarray(0, size) : Buffer.from(attachments.pop(), 0, encoder.size);
    return { bytes: Uint8Array.from(bytes), attachments };
  } finally {
    encoder.end();
  }
}

/** A message that fits goes into the mailbox, where other bytes follow it. Returns its header. */
function deliver({ bytes, attachments: given }, inMailbox) {
  const fits = inMailbox && bytes.length <= MESSAGE_BYTES;
  attachments = [...given, bytes.slice().buffer];
  incoming.fill(0);
  incomingWords[Header.Size] = fits ? bytes.length : 0;
  incomingWords[Header.Attachments] = attachments.length;
  if (fits) incoming.set(bytes, HEADER_BYTES);
  return 0;
}

/** The three forms of a message. Each takes a list of values there and back. */
exports.forms = {
  value: {
    encode: (list) => encode((encoder) => (encoder.value(list, 0), encoder.commit())),
    decode: (message, inMailbox) => finish(beginDecoding(deliver(message, inMailbox))),
  },
  arguments: {
    encode: (list) => encode((encoder) => (encoder.list(list, 0), encoder.commit())),
    decode(message, inMailbox) {
      const args = decodeArguments(deliver(message, inMailbox));
      // As loading the task's function would.
      for (const preparation of functionById(words[Word.Function]).takePreparations()) preparation.finish();
      return args;
    },
  },
  series: {
    encode: (list) =>
      encode((encoder) => (list.forEach((value, i) => encoder.apart(value, i)), encoder.commitSeries())),
    decode(message, _, length) {
      deliver(message, false);
      return decodeShelved(attachments.at(-1), 0, length, false);
    },
  },
};
