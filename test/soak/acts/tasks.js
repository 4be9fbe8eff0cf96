// Starting and waiting, dependencies, and what follows a task.
const { deepStrictEqual: same, rejects } = require('node:assert');
const { AsyncValue, Completer, importTask, partial } = require('green-arena');
const { times } = require('../../support/schedulers');
const basic = require('../../tasks/basic');
const state = require('../../tasks/state');
const waiting = require('../../tasks/waiting');

const basename = importTask(module, 'node:path', 'basename');
const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

exports.anywhere = {
  async burst({ start, between }) {
    const sums = times(between(1, 500), (i) => start(basic.add, i, 1));
    same(
      await Promise.all(sums),
      times(sums.length, (i) => i + 1),
    );
  },
  async nested({ start, between, pick }) {
    const n = between(2, 14);
    same(await start(pick([basic.waitFor, basic.awaitFor]), basic.fib, n), fib(n));
  },
  async asynchronous({ start, between, below }) {
    const echoes = times(between(1, 60), (i) => start(basic.echoLater, i, below(3)));
    same(
      await Promise.all(echoes),
      times(echoes.length, (i) => i),
    );
  },
  async failure({ start, pick, below }) {
    const message = `failure ${below(1e6)}`;
    const failed = start(pick([basic.waitFor, basic.awaitFor]), pick([basic.fail, basic.failLater]), message);
    await rejects(start(basic.add, failed, 1), { name: 'RangeError', message });
  },
  async imported({ start, below }) {
    const name = String(below(1e6));
    same(await start(basename, `/a/${name}`), name);
  },
  async dependencies({ start, between }) {
    const length = between(1, 100);
    const first = new Completer();
    let sum = first.future;
    for (let i = 0; i < length; i++) sum = start(basic.add, sum, start(basic.echo, 2));
    first.resolve(1);
    same(await sum, 1 + 2 * length);
  },
  async completer({ start, below }) {
    const [gate, value] = [new Completer(), below(1e6)];
    const waiters = [start(waiting.waitForEach, gate), start(waiting.awaitCompleter, gate)];
    await start(waiting.resolve, gate, value);
    same(await Promise.all(waiters), [[value], value]);
  },
  async turns({ start, between, below }) {
    const list = new AsyncValue([]);
    const written = [];
    const checks = times(between(1, 40), async (i) => {
      if (below(3) > 0) return start(waiting.append, list.write(), written[written.push(i) - 1]);
      const expected = [...written];
      same(await start(waiting.read, list.read()), expected);
    });
    await Promise.all(checks);
    same(await list.get(), written);
  },
  async opposingTurns({ start, below }) {
    const [left, right, there, back] = [new AsyncValue(0), new AsyncValue(0), below(30), below(30)];
    await Promise.all([start(waiting.moveOften, left, right, there), start(waiting.moveOften, right, left, back)]);
    same([await left.get(), await right.get()], [back - there, there - back]);
  },
  async local({ start, below }) {
    const id = `request ${below(1e6)}`;
    const both = state.request.run(id, () => [start(state.readLocalLater), start(state.overrideLocal)]);
    same(await Promise.all(both), [
      [id, id],
      ['inner', id, 'inner', id],
    ]);
  },
  async partial({ start, between, below }) {
    const table = times(between(1, 3000), () => below(1e6));
    const lookUp = partial(state.lookUp, table);
    const keys = times(10, () => below(table.length));
    const results = await Promise.all(keys.map((key) => start(lookUp, key)));
    same(
      results.map(({ found }) => found),
      keys.map((key) => table[key]),
    );
  },
};
