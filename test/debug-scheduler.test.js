const { threadId } = require('node:worker_threads');
const {
  Arena,
  AsyncValue,
  Completer,
  DeadlockError,
  DebugScheduler,
  shutdown,
  spawn,
  stats,
  wait,
} = require('green-arena');
const { sharedInts } = require('./support/schedulers');
const { echo, echoLater, fib, waitFor, whichThread } = require('./tasks/basic');
const { inGroup, node, relay } = require('./tasks/debug');
const { lookUp } = require('./tasks/faulty');
const { descend, fibAsync, occupyAsync, occupyBlocking } = require('./tasks/scheduling');
const { awaitCompleter, move, resolve, waitForEach } = require('./tasks/waiting');

afterAll(() => shutdown());

const debug = (fn, seed) => new DebugScheduler({ seed }).execute(fn);

function orderOf(seed) {
  const log = sharedInts(100);
  debug(() => wait(spawn(node, log, 1)), seed);
  expect(log[0]).toBe(62);
  return log.join();
}

test('the order is the same on every run, and a seed picks another', () => {
  const orders = [undefined, 1, 2, 3, 4, 5].map((seed) => {
    const runs = Array.from({ length: 15 }, () => orderOf(seed));
    expect(new Set(runs).size).toBe(1);
    return runs[0];
  });
  expect(new Set(orders).size).toBe(orders.length);
});

describe.each([undefined, 7])('with the seed %s', (seed) => {
  test('a synchronous task that is waited for runs on the calling thread', () => {
    expect(debug(() => wait(spawn(waitFor, whichThread)), seed)).toBe(threadId);
    expect(debug(() => wait(spawn(inGroup, whichThread)), seed)).toBe(threadId);
  });

  test('one task runs at a time, of whatever kind', () => {
    const gauge = sharedInts(3);
    debug(() => wait([0, 1, 2, 3].map((i) => spawn(i % 2 ? occupyAsync : occupyBlocking, gauge))), seed);
    expect(gauge[1]).toBe(1);
  });

  test('deep and wide programs finish', () => {
    expect(debug(() => wait([spawn(fib, 15), spawn(fibAsync, 10), spawn(descend, 3000)]), seed)).toEqual([
      610, 55, 3000,
    ]);
  });

  test('a deadlock cancels the tasks, and says who waits for what', () => {
    const [a, b, flags] = [new Completer(), new Completer(), sharedInts()];
    const deadlock = () =>
      debug(() => {
        const waiters = [
          spawn(relay.with({ name: 'left' }), a, b, flags),
          spawn(relay.with({ name: 'right' }), b, a, flags),
        ];
        void spawn(awaitCompleter.with({ name: 'async' }), a);
        wait(spawn(echo.with({ name: 'last' }), waiters[1]));
      }, seed);
    let error;
    try {
      deadlock();
    } catch (thrown) {
      error = thrown;
    }
    expect(error).toBeInstanceOf(DeadlockError);
    expect(
      error.message
        .replaceAll(/ #?\d+/g, '')
        .split('\n  ')
        .slice(1),
    ).toEqual([
      'the caller of execute waits for task "last"',
      'task "left" waits for Completer',
      'task "right" waits for Completer',
      'task "async" waits for Completer',
      'task "last" waits for task "right"',
    ]);
    wait(shutdown());
    expect([flags[0], stats().waiting]).toEqual([2, 0]);
  });

  test('a deadlock is found on the calling thread, with no task, and over turns', () => {
    expect(() => debug(() => wait(spawn(waitForEach, new Completer())), seed)).toThrow(DeadlockError);
    expect(() => debug(() => wait(new Completer().future), seed)).toThrow(DeadlockError);
    const [x, y] = [new AsyncValue(0), new AsyncValue(0)];
    const [x1, x2, y1, y2] = [x.write(), x.write(), y.write(), y.write()];
    expect(() => debug(() => wait([spawn(move, x1, y2, 1), spawn(move, x2, y1, 1)]), seed)).toThrow(
      'its turn to write',
    );
  });

  test('waiting for a timer or for another scheduler is no deadlock', () => {
    expect(debug(() => wait(spawn(echoLater, 1, 80)), seed)).toBe(1);
    const gate = new Completer();
    void new Arena().enqueue(resolve, gate, spawn(echoLater, 2, 80));
    expect(debug(() => wait(spawn(waitForEach, gate)), seed)).toEqual([2]);
  });

  test('tasks go on after execute has returned', async () => {
    expect(await debug(() => spawn(fib, 8), seed)).toBe(21);
  });
});

test('a promise from a plain function on the caller of execute gets the advice to declare it async, every time', () => {
  for (let round = 0; round < 2; round++)
    expect(() => new DebugScheduler().execute(() => wait(spawn(lookUp, 'timer')))).toThrow('Declare it `async`');
});
