// Does the same work in many rounds, and says whether memory has stayed flat. The argument names the work.
const { setTimeout } = require('node:timers/promises');
const { Channel, Completer, select, sleep, spawn } = require('green-arena');
const { times } = require('../support/schedulers');
const { add } = require('../tasks/basic');

const { signal } = new AbortController();
const stop = new Completer();

const scenarios = {
  'a signal shared by a million tasks': () => {
    const limited = add.with({ signal, timeout: 3_600_000 });
    return Promise.all(times(1000, () => spawn(limited, 1, 2)));
  },
  'selects on one future'() {
    const numbers = new Channel();
    return Promise.all(
      times(300, (i) => [select({ numbers, stop: stop.future, late: sleep(3_600_000) }), numbers.send(i)][0]),
    );
  },
  'completers that never settle': () =>
    setTimeout(
      0,
      times(300, () => new Completer().future.id),
    ),
};

async function measureAfter(rounds) {
  for (let i = 0; i < rounds; i++) {
    await scenarios[process.argv[2]]();
    if (i % 50 === 0) globalThis.gc();
  }
  for (let i = 0; i < 3; i++) await setTimeout(1, globalThis.gc());
  return process.memoryUsage();
}

async function main() {
  const before = await measureAfter(300);
  const after = await measureAfter(1000);
  const grown = { heap: (after.heapUsed - before.heapUsed) / 2 ** 20, all: (after.rss - before.rss) / 2 ** 20 };
  console.log(grown.heap < 4 && grown.all < 25 ? 'flat' : grown);
}

void main();
