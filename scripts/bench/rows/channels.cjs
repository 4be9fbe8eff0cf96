// Numbers between two threads.
const { once } = require('node:events');
const { MessageChannel, Worker } = require('node:worker_threads');
const { expect, timeWarm } = require('../timing.cjs');

/** A MessageChannel's is unbounded. */
const CAPACITY = 1024;

function withChannels(pattern, threads, capacity) {
  const { Channel, init, spawn } = require('green-arena');
  const { consume, ping, pong, produce } = require('../tasks.cjs');
  init({ workers: threads });
  if (pattern === 'stream') {
    return async (count) => {
      const numbers = new Channel(capacity);
      return (await Promise.all([spawn(consume, numbers), spawn(produce, numbers, count)]))[0];
    };
  }
  return async (count) => {
    const [there, back] = [new Channel(capacity), new Channel(capacity)];
    return (await Promise.all([spawn(ping, there, back, count), spawn(pong, there, back)]))[0];
  };
}

function withPorts(pattern, polling) {
  const { port1, port2 } = new MessageChannel();
  const [summing, other] = [port1, port2].map(
    (port, side) =>
      new Worker(require.resolve('../peers/message-channel.cjs'), {
        workerData: { port, pattern, polling, side },
        transferList: [port],
      }),
  );
  return async (count) => {
    for (const worker of [summing, other]) worker.postMessage(count);
    return (await Promise.all([once(summing, 'message'), once(other, 'message')]))[0][0];
  };
}

const channelRow = (pattern, target, count) => ({
  unit: 'µs',
  target,
  ours: ['green-arena'],
  peers: ['MessageChannel, events', 'MessageChannel, polled'],
  async measure(contender, threads) {
    const capacity = contender.endsWith('unbuffered') ? 0 : CAPACITY;
    const run = contender.startsWith('green-arena')
      ? withChannels(pattern, threads, capacity)
      : withPorts(pattern, contender.endsWith('polled'));
    return (1000 * (await timeWarm(async () => expect(await run(count), (count * (count + 1)) / 2)))) / count;
  },
});

exports['channel stream'] = channelRow('stream', 5, 100_000);
exports['channel ping-pong'] = channelRow('ping-pong', 2, 10_000);
exports['channel ping-pong, unbuffered'] = {
  ...channelRow('ping-pong', undefined, 10_000),
  compare: true,
  rounds: 3,
  ours: ['green-arena, unbuffered'],
};
