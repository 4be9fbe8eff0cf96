// Values that are large, shared or moved, and those that only Node can copy.
const { deepStrictEqual: same } = require('node:assert');
const { once } = require('node:events');
const { MessageChannel } = require('node:worker_threads');
const { SharedMap, sharedCopy, task, transfer } = require('green-arena');
const { times } = require('../../support/schedulers');
const { echo } = require('../../tasks/basic');
const { moveBack } = require('../../tasks/loops');
const { call } = require('../../tasks/sharing');
const { bump } = require('../../tasks/waiting');

const answer = task(module, (port, reply) => {
  port.postMessage(reply);
  port.close();
});

/** On each side of the sizes at which buffers and messages leave the mailbox. */
const SIZES = [0, 100, 4096, 4097, 60_000, 1_000_000, 2_200_000];

exports.anywhere = {
  async graph({ start, below }) {
    const rows = times(below(1500), (id) => ({ id, name: `row ${below(1e6)}`, big: BigInt(id) << 70n }));
    const value = { rows, first: new Map([[rows[0], new Set([new Date(below(1e9)), /é/u])]]) };
    value.self = value;
    same(await start(echo, value), value);
  },
  async large({ start, pick, below }) {
    const value = [Buffer.alloc(pick(SIZES), below(256)), pick(['a', '€']).repeat(pick(SIZES))];
    same(await start(echo, value), value);
  },
  async shared({ start, pick, below }) {
    const first = below(255);
    const bytes = sharedCopy(new Uint8Array(1 + pick(SIZES)).fill(first));
    same([await start(bump, bytes), bytes[0]], [first + 1, first + 1]);
  },
  async table({ start, below }) {
    const entries = times(below(300), (id) => [id % 2 ? id : `a key that is too long for its entry ${id}`, { id }]);
    const map = new SharedMap(entries);
    same(await start(call, map, 'add', 'count', 2), 2);
    same(new Map(map), new Map([...entries, ['count', 2]]));
  },
  async moved({ start, pick, below }) {
    const bytes = new Uint8Array(1 + pick(SIZES)).fill(below(256));
    const copy = bytes.slice();
    const back = start(moveBack, transfer(bytes, [bytes.buffer]));
    same([bytes.length, await back], [0, copy]);
  },
  async port({ start, below }) {
    const [{ port1, port2 }, reply] = [new MessageChannel(), below(1e6)];
    const [[heard]] = await Promise.all([once(port1, 'message'), start(answer, transfer(port2, [port2]), reply)]);
    port1.close();
    same(heard, reply);
  },
  async blob({ start, below }) {
    const text = `blob ${below(1e6)}`;
    same(await (await start(echo, new Blob([text]))).text(), text);
  },
};
