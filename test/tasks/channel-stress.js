// Senders and receivers that give up at random. Each logs what it knows to have sent or received.
const { ChannelClosedError, TimeoutError, select, sleep, task, wait } = require('green-arena');

exports.SENDER = 2 ** 16;

function randomFrom(seed) {
  return (below) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % below;
}

const note = (log, value) => (log[++log[0]] = value);

/** Yields a future and how long to wait for it, and is given the value. */
function* send(channels, log, seed, id) {
  const random = randomFrom(seed);
  for (let n = 0; n < log.length - 1; n++) {
    const index = random(channels.length);
    const value = { index, number: id * exports.SENDER + n };
    const sending = { send: channels[index], value };
    const way = random(3);
    const result = yield way === 0
      ? [select({ sending, late: sleep(random(2)) })]
      : [sending.send.send(value), way === 1 ? random(2) : Infinity];
    if (result !== GAVE_UP && result?.key !== 'late') note(log, value.number * channels.length + index);
  }
}

function* receive(channels, log, seed) {
  const random = randomFrom(seed);
  for (;;) {
    const way = random(3);
    const timeout = random(2) ? random(2) : 5;
    const result = yield way === 0
      ? [select({ ...channels, late: sleep(timeout) })]
      : way === 1
        ? [select({ ...channels }), timeout]
        : [channels[random(channels.length)].recv(), timeout];
    const value = way === 2 ? result : result.value;
    if (value && result !== GAVE_UP) note(log, value.number * channels.length + value.index);
  }
}

const GAVE_UP = {};
const ROLES = { send, receive };

function rethrowUnlessClosed(error) {
  if (!(error instanceof ChannelClosedError)) throw error;
}

exports.blocking = task(module, (role, ...args) => {
  const steps = ROLES[role](...args);
  for (let step = steps.next(); !step.done;) {
    const [future, timeout] = step.value;
    try {
      step = steps.next(wait(future, { timeout }));
    } catch (error) {
      if (!(error instanceof TimeoutError)) return rethrowUnlessClosed(error);
      step = steps.next(GAVE_UP);
    }
  }
});

exports.awaiting = task(module, async (role, ...args) => {
  const steps = ROLES[role](...args);
  for (let step = steps.next(); !step.done;) {
    const [future, timeout = Infinity] = step.value;
    const timer = timeout === Infinity ? undefined : setTimeout(() => future.cancel('late'), timeout);
    try {
      step = steps.next(await future);
    } catch (error) {
      if (error.cause !== 'late') return rethrowUnlessClosed(error);
      step = steps.next(GAVE_UP);
    } finally {
      clearTimeout(timer);
    }
  }
});
