// Cancellation, force, preemption and lanes that die.
const { deepStrictEqual: same, ok, rejects } = require('node:assert');
const { setTimeout } = require('node:timers/promises');
const { Channel, Completer, sleep, spawn, task, wait } = require('green-arena');
const { advances, sharedInts, times } = require('../../support/schedulers');
const basic = require('../../tasks/basic');
const endless = require('../../tasks/endless');
const waiting = require('../../tasks/waiting');

const throwFromTimer = task(module, async () => {
  setImmediate(() => basic.fail.fn('from a timer'));
  await sleep(Infinity);
});

/** With force, a slow machine would decide whether `finally` runs. */
const ASK_ONLY = { grace: Infinity };

async function until(holds) {
  while (!holds()) await setTimeout(1);
}

exports.anywhere = {
  async cancelTree({ start, below, pick }) {
    const [flags, depth, controller] = [sharedInts(2), below(3), new AbortController()];
    const tree = start(
      pick([endless.tidy, endless.tidyAsync]).with({ ...ASK_ONLY, signal: controller.signal }),
      flags,
      depth,
    );
    await until(() => Atomics.load(flags, 0) > depth);
    if (below(2)) controller.abort('enough');
    else tree.cancel('enough');
    await rejects(tree, { name: 'AbortError', cause: 'enough' });
    same([...flags], [depth + 1, depth + 1]);
  },
  async cancelInRace({ start, between, below, pick }) {
    const echoes = [basic.echo.with(ASK_ONLY), basic.echoLater.with(ASK_ONLY)];
    const races = times(between(1, 50), async (i) => {
      const [future, cancels] = [start(pick(echoes), i), below(2) === 0];
      if (cancels) setImmediate(() => future.cancel(i));
      same(await future.catch((error) => (cancels && error.name === 'AbortError' ? error.cause : error)), i);
    });
    await Promise.all(races);
  },
  async timeout({ start, between, below }) {
    const options = { ...ASK_ONLY, timeout: between(1, 5) };
    const late = below(2)
      ? start(endless.untilAborted.with(options), sharedInts())
      : start(waiting.awaitCompleter.with(options), new Completer());
    await rejects(late, { name: 'TimeoutError' });
  },
};

exports.onOwner = {
  async waitTooLong({ below }) {
    const line = new Channel(1);
    await rejects(async () => wait(line.recv(), { timeout: below(2) }), { name: 'TimeoutError' });
    await line.send('kept');
    same(await line.recv(), 'kept');
  },
};

exports.costly = {
  async force({ start, pick, between }) {
    const stubborn = pick([endless.loop, endless.loopAsync, endless.regExp, endless.deaf]);
    const options = { timeout: between(1, 20), grace: between(1, 5), dedicated: true };
    await rejects(start(stubborn.with(options), sharedInts(), 0), { name: 'TimeoutError' });
  },
  async laneDeath({ start, pick }) {
    await rejects(start(pick([waiting.die, throwFromTimer]).with({ dedicated: true })), { name: 'LaneLostError' });
  },
  /** More loops than slots all advance, and a short task gets past them. */
  async preemption({ workers }) {
    const [stop, progress] = [sharedInts(), sharedInts(workers + 1)];
    const loops = times(progress.length, (i) => spawn(endless.countUntil, stop, progress, i));
    await Promise.all(times(progress.length, (i) => advances(progress, i)));
    same(await spawn(basic.add, 1, 2), 3);
    Atomics.store(stop, 0, 1);
    ok(new Set(await Promise.all(loops)).size === loops.length);
  },
};
