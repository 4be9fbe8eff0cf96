// Objects that are dropped with something in them, and operations that are given up half way.
const { deepStrictEqual: same, ok, rejects, throws } = require('node:assert');
const api = require('green-arena');
const { sharedInts, times } = require('../../support/schedulers');
const { add, echo } = require('../../tasks/basic');
const { count } = require('../../tasks/channels');
const halfDone = require('../../tasks/half-done');

const { Arena, AsyncValue, Channel, Completer, DebugScheduler } = api;
const { partial, select, sharedCopy, sleep, spawn, stream, transfer, wait } = api;

/** It never settles, and outlives all its dependants. A lane that held it would stay for its result. */
let never;

exports.anywhere = {
  async dropValues({ start, below }) {
    const [large, channel] = [Buffer.alloc(below(300_000), 1), new Channel(1)];
    await channel.send(large);
    await start(echo, [channel, new AsyncValue(large), partial(echo, large), sharedCopy(large)]);
  },
  async halfWrite({ start, pick }) {
    const accounts = new AsyncValue({ from: 50, to: 50 });
    await rejects(start(pick(Object.values(halfDone.halfWriters)), accounts), /half way/);
    await rejects(accounts.get(), /half way/);
  },
  async failBesideWait({ start, pick }) {
    const kind = pick(halfDone.waits);
    await rejects(start(pick([halfDone.waitBesideFailure, halfDone.awaitBesideFailure]), kind), /no database/);
  },
  async adopt({ start, pick, below }) {
    const [completer, number] = [new Completer(), below(100)];
    const sum = start(add, number, 1);
    completer.resolve(pick([sum, sum.then((value) => value)]));
    same(await completer.future, number + 1);
  },
  async losingSend() {
    const frame = new Uint8Array(10_000);
    const sent = { send: new Channel(), value: transfer(frame, [frame.buffer]) };
    throws(() => select({ sent, late: sleep(0) }), /transfer/);
    same([(await select({ sent, late: sleep(0) })).key, frame.length], ['late', 10_000]);
  },
};

exports.onOwner = {
  async cancelDependants({ start, below }) {
    never ??= new Completer();
    const dependants = times(below(50), () => start(echo, never.future));
    for (const dependant of dependants) dependant.cancel();
    ok((await Promise.allSettled(dependants)).every(({ reason }) => reason.name === 'AbortError'));
  },
  async busyChannel() {
    const values = new Channel(1);
    await values.send(1);
    ok(await halfDone.readUntilTimer(values));
  },
  dropSchedulers({ below }) {
    const number = below(100);
    same(
      new DebugScheduler().execute(() => wait(spawn(echo, number))),
      number,
    );
    same(
      new Arena().execute(() => number),
      number,
    );
  },
};

exports.costly = {
  async dropLanes() {
    same(await new Arena({ lanes: 1 }).enqueue(add, 1, 2), 3);
    same((await stream(count, sharedInts(2), Infinity)[Symbol.asyncIterator]().next()).value, 0);
  },
};
