// The codec's own sources, with plain memory in the addon's place, so that a test can decode any bytes.
require('tsx/cjs');
const { Header, Real, Word } = require('../../lib/native/protocol.ts');

const MESSAGE_BYTES = 65_536;
const HEADER_BYTES = Header.Count * Int32Array.BYTES_PER_ELEMENT;

let attachments = [];
const incoming = Buffer.alloc(2 * (MESSAGE_BYTES + HEADER_BYTES));
const connection = {
  HEADER_BYTES,
  words: new Int32Array(Word.Count),
  reals: new Float64Array(Real.Count),
  outgoing: Buffer.alloc(MESSAGE_BYTES),
  incoming,
  incomingWords: new Int32Array(incoming.buffer),
  native: {
    attach: (_, attachment) =>
      attachments.push(ArrayBuffer.isView(attachment) ? attachment.slice().buffer : attachment),
    takeAttachment(_, index) {
      if (attachments[index] === undefined) throw new RangeError(`There is no attachment ${index}`);
      return attachments[index];
    },
    /** The shelf is one block, which begins at index 0. */
    unshelve: (shelf) => shelf,
  },
};
for (const [name, exports] of Object.entries({ connection, addon: { NO_HANDLE: -1 } })) {
  require.cache[require.resolve(`../../lib/native/${name}.ts`)] = { exports, loaded: true };
}

const { decodeArguments, decodeShelved, decodeValue } = require('../../lib/codec/decode.ts');
const { Encoder } = require('../../lib/codec/encode.ts');

function encode(write) {
  attachments = [];
  const encoder = Encoder.begin({ name: 'a test' }, 'value');
  try {
    write(encoder);
    const size = connection.words[Word.Size];
    const bytes = size > 0 ? connection.outgoing.subarray(0, size) : Buffer.from(attachments.pop(), 0, encoder.size);
    return { bytes: Uint8Array.from(bytes), attachments };
  } finally {
    encoder.end();
  }
}

/** A message that fits goes into the mailbox, where other bytes follow it. Returns its header. */
function deliver({ bytes, attachments: given }, inMailbox) {
  const fits = inMailbox && bytes.length <= MESSAGE_BYTES;
  attachments = [...given, bytes.slice().buffer];
  connection.incomingWords[Header.Size] = fits ? bytes.length : 0;
  connection.incomingWords[Header.Attachments] = attachments.length;
  incoming.fill(0, HEADER_BYTES);
  if (fits) incoming.set(bytes, HEADER_BYTES);
  return 0;
}

/** The three forms of a message. Each takes a list of values there and back. */
exports.forms = {
  value: {
    encode: (list) => encode((encoder) => (encoder.value(list, 0), encoder.commit())),
    decode: (message, inMailbox) => decodeValue(deliver(message, inMailbox)),
  },
  arguments: {
    encode: (list) => encode((encoder) => (encoder.list(list, 0), encoder.commit())),
    decode: (message, inMailbox) => decodeArguments(deliver(message, inMailbox)),
  },
  series: {
    encode: (list) =>
      encode((encoder) => (list.forEach((value, i) => encoder.apart(value, i)), encoder.commitSeries())),
    decode(message, _, length) {
      deliver(message, false);
      return decodeShelved(attachments.at(-1), 0, length, false, []);
    },
  },
};
