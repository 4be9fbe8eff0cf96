// Channels, select, stream and sleep.
const { deepStrictEqual: same, ok, rejects } = require('node:assert');
const { Channel, select, sleep, stream, yieldNow } = require('green-arena');
const { sharedInts, times } = require('../../support/schedulers');
const stress = require('../../tasks/channel-stress');
const channels = require('../../tasks/channels');

const upTo = (count) => times(count, (i) => i);
const CAPACITIES = [0, 1, 16, Infinity];

exports.anywhere = {
  async channel({ start, pick, below }) {
    const [numbers, count] = [new Channel(pick(CAPACITIES)), below(100)];
    const producer = start(pick([channels.produce, channels.produceAsync]), numbers, count);
    same(await start(pick([channels.collect, channels.collectAsync]), numbers), upTo(count));
    await producer;
  },
  async select({ start, pick, between }) {
    const [numbers, count] = [new Channel(pick(CAPACITIES)), between(1, 40)];
    const producer = start(channels.produceAsync, numbers, count);
    const received = [];
    while (received.length < count) {
      const { key, value } = await select({ numbers, never: new Channel(), late: sleep(pick([0, 1, 3_600_000])) });
      if (key !== 'late') received.push(value);
    }
    same(received, upTo(count));
    await rejects(numbers.recv(), { name: 'ChannelClosedError' });
    await producer;
  },
  async givingUp({ start, pick, seed }) {
    const lines = times(2, () => new Channel(pick([0, 2])));
    const [sent, received] = [times(2, () => sharedInts(16)), times(2, () => sharedInts(32))];
    const play = (role, log, id) => start(pick([stress.blocking, stress.awaiting]), role, lines, log, seed(), id);
    const receivers = received.map((log) => play('receive', log));
    await Promise.all(sent.map((log, id) => play('send', log, id)));
    for (const line of lines) line.close();
    await Promise.all(receivers);
    const entries = (logs) => logs.flatMap((log) => [...log.subarray(1, log[0] + 1)]);
    const arrived = entries(received);
    // Receivers stop at the first channel that they find closed.
    for (const line of lines) for await (const { number, index } of line) arrived.push(number * lines.length + index);
    same(arrived.sort(), entries(sent).sort());
  },
  async sleep({ start, below, pick }) {
    const [log, ms, began] = [sharedInts(2), below(4), performance.now()];
    await start(pick([channels.nap, channels.napAsync]), log, ms, 7);
    ok(performance.now() - began >= ms);
    await yieldNow();
    same([...log], [1, 7]);
  },
};

exports.onOwner = {
  async stream({ pick, between }) {
    const [flags, wanted, values] = [sharedInts(2), between(1, 40), []];
    for await (const value of stream(pick([channels.count, channels.countAsync]), flags, pick([wanted, Infinity]))) {
      if (values.push(value) === wanted) break;
    }
    same([values, flags[1]], [upTo(wanted), 1]);
  },
};
