const { getEventListeners } = require('node:events');
const { setTimeout } = require('node:timers/promises');
const fc = require('fast-check');
const {
  Arena,
  AsyncValue,
  Completer,
  TaskGroup,
  TimeoutError,
  init,
  shutdown,
  sleep,
  spawn,
  stats,
  wait,
} = require('green-arena');
const { printed, runProgram } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { add, count, echo, echoLater, waitFor } = require('./tasks/basic');
const tasks = require('./tasks/endless');
const { returnFutureOf } = require('./tasks/waiting');

const aborted = { name: 'AbortError' };
const impatient = (task) => task.with({ grace: 0 });

describeSchedulers(({ start }) => {
  test.each([
    ['cancel', {}, (future) => future.cancel(), 'AbortError'],
    ['a signal', { signal: true }, (_, controller) => controller.abort(), 'AbortError'],
  ])('%s reaches every descendant, and their finally blocks run', async (_, { signal }, stop, name) => {
    const [flags, controller] = [sharedInts(2), new AbortController()];
    const future = start(tasks.tidy.with({ grace: Infinity, signal: signal && controller.signal }), flags, 5);
    await reaches(flags, 6);
    stop(future, controller);
    await expect(future).rejects.toMatchObject({ name });
    expect([...flags]).toEqual([6, 6]);
  });

  test('a timeout names the task, and lets its finally block run', async () => {
    const flags = sharedInts(2);
    const error = await start(tasks.tidyAsync.with({ name: 'slow', timeout: 5, grace: Infinity }), flags, 0).catch(
      (e) => e,
    );
    expect(error).toBeInstanceOf(TimeoutError);
    expect(error.message).toMatch(/"slow" #\d+ ran longer than its timeout of 5 ms/);
    expect([...flags]).toEqual([1, 1]);
  });

  test('a task that ends in time is not affected, however long it has waited to start', async () => {
    const gate = new Completer();
    const future = start(echo.with({ timeout: 60_000 }), gate.future);
    const late = start(tasks.tidy.with({ timeout: 1 }), sharedInts(2), gate.future);
    await setTimeout(20);
    expect(late.state).toBe('pending');
    gate.resolve(0);
    await expect(late).rejects.toThrow(TimeoutError);
    expect(await future).toBe(0);
  });

  test.each([true, false])('force stops descendants, even while the main thread is blocked (%s)', async (blocks) => {
    const progress = sharedInts();
    const future = start(impatient(tasks.aboveLoop), progress, blocks);
    await reaches(progress);
    future.cancel();
    expect(() => wait(future)).toThrow('was cancelled');
    const last = progress[0];
    expect(await start(add, 1, 2)).toBe(3);
    expect(progress[0]).toBe(last);
  });

  test("a child's timeout stops the child alone", async () => {
    await expect(start(waitFor, tasks.loop.with({ timeout: 5, grace: 0 }), sharedInts())).rejects.toThrow(TimeoutError);
  });

  test('a task that has returned a future is cancelled without it', async () => {
    const [gate, progress] = [new Completer(), sharedInts()];
    const future = start(returnFutureOf.with({ grace: Infinity }), gate, progress);
    await reaches(progress);
    future.cancel();
    await expect(future).rejects.toMatchObject(aborted);
    expect(gate.future.state).toBe('pending');
  });

  test('a signal that has been aborted starts nothing, and its reason is the cause', async () => {
    const counter = sharedInts();
    await expect(start(count.with({ signal: AbortSignal.abort('why') }), counter)).rejects.toMatchObject({
      ...aborted,
      cause: 'why',
    });
    expect(counter[0]).toBe(0);
  });

  test('every task settles, whatever the order of aborts among queued and running tasks', async () => {
    const kinds = [
      (flags) => [tasks.tidy, flags, 1],
      (flags) => [tasks.tidyAsync, flags, 2],
      (flags) => [tasks.untilAborted, flags],
      () => [echoLater, 0],
      () => [add, sleep(1), 1],
    ];
    const step = fc.record({ kind: fc.nat(kinds.length - 1), signal: fc.nat(3), rank: fc.nat(), pause: fc.boolean() });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      const controllers = times(3, () => new AbortController());
      const begun = steps.map((step) => {
        const [task, ...args] = kinds[step.kind](sharedInts(2));
        const future = start(task.with({ signal: controllers[step.signal]?.signal }), ...args);
        return { ...step, future, outcome: future.catch((error) => error.name) };
      });
      for (const { future, signal, pause } of begun.toSorted((a, b) => a.rank - b.rank)) {
        if (pause) await setTimeout(1);
        if (controllers[signal]) controllers[signal].abort();
        else future.cancel();
      }
      for (const { outcome } of begun) expect(['AbortError', 0, NaN]).toContainEqual(await outcome);
      for (const { signal } of controllers) expect(getEventListeners(signal, 'abort')).toEqual([]);
    });
    await fc.assert(property, { seed: 4, numRuns: 25 });
  });
});

describe('with one worker', () => {
  beforeEach(() => init({ workers: 1, quantum: Infinity }));
  afterEach(() => shutdown());

  test('an async task that shares its lane is abandoned: its turns are released, and its neighbours finish', async () => {
    const [gate, threads, value] = [new Completer(), sharedInts(2), new AsyncValue(1)];
    const neighbour = spawn(tasks.pendingUntil, gate, threads, 0);
    await reaches(threads);
    const deaf = spawn(impatient(tasks.deaf), threads, 1, value);
    await reaches(threads, 1, 1);
    expect(threads[1]).toBe(threads[0]);
    deaf.cancel();
    await expect(deaf).rejects.toMatchObject(aborted);
    await expect(value.get()).rejects.toMatchObject(aborted);

    const open = new Completer();
    open.resolve();
    expect(await spawn(tasks.pendingUntil, open, sharedInts(), 0)).not.toBe(threads[0]);
    const { lanes } = stats();
    gate.resolve();
    expect(await neighbour).toBe(threads[0]);
    while (stats().lanes >= lanes) await setTimeout(1);
  });

  test('an abandoned task may go on after its ancestors are gone', async () => {
    const [gate, threads, flags] = [new Completer(), sharedInts(), sharedInts(2)];
    const neighbour = spawn(tasks.pendingUntil, gate, threads, 0);
    await reaches(threads);
    const parent = spawn(impatient(waitFor), waitFor, tasks.zombie, flags);
    await reaches(flags);
    parent.cancel();
    await expect(parent).rejects.toMatchObject(aborted);
    await Promise.all(times(10_000, () => spawn(add, 1, 2)));
    Atomics.store(flags, 1, 1);
    await reaches(flags, 2);
    gate.resolve();
    expect(await neighbour).toBe(threads[0]);
  });

  test('a neighbour that is inside an arena finishes too', async () => {
    const [threads, stop, progress] = [sharedInts(), sharedInts(), sharedInts()];
    const deaf = spawn(impatient(tasks.deaf), threads, 0);
    await reaches(threads);
    const neighbour = spawn(tasks.insideArena, new Arena(), stop, progress);
    await reaches(progress);
    deaf.cancel();
    await expect(deaf).rejects.toMatchObject(aborted);
    Atomics.store(stop, 0, 1);
    expect(await neighbour).toBe(threads[0]);
  });

  test('a shutdown that times out ends a lane that is stuck in a callback', async () => {
    const progress = sharedInts();
    await spawn(tasks.leaveLoop, progress);
    await reaches(progress);
    await shutdown({ timeout: 1 });
    expect(stats().lanes).toBe(0);
  });

  test('the neighbours of a cancelled one that never yields fail in the end, and the error says what to do', async () => {
    const [threads, progress] = [sharedInts(), sharedInts()];
    const neighbour = spawn(tasks.pendingUntil, new Completer(), threads, 0);
    await reaches(threads);
    const endless = spawn(impatient(tasks.loopWhenTold), progress);
    await reaches(progress);
    Atomics.store(progress, 0, 2);
    await reaches(progress, 3);
    endless.cancel();
    await expect(endless).rejects.toMatchObject(aborted);
    await expect(neighbour).rejects.toMatchObject({
      name: 'LaneLostError',
      message: expect.stringContaining('a timeout or a signal'),
    });
  });

  test("a group's cancellation forces nobody", async () => {
    const [group, stop, progress] = [new TaskGroup(), sharedInts(), sharedInts()];
    const member = group.run(impatient(tasks.countUntil), stop, progress, 0);
    await reaches(progress);
    group.cancel();
    await setTimeout(100);
    expect(member.state).toBe('pending');
    stop[0] = 1;
    expect(await group.join()).toBe('cancelled');
  });

  test('a shutdown that times out stops tasks in every state and names them, and the runtime starts again', async () => {
    const [flags, paused] = [sharedInts(3), new Arena()];
    const named = (task, name) => task.with({ name, grace: 0 });
    paused.pause();
    const blocked = spawn(named(tasks.tidy, 'blocked'), flags, 2);
    await reaches(flags, 3);
    const handle = new TaskGroup().defer(named(add, 'deferred'), 1, 2);
    const futures = [
      blocked,
      spawn(named(tasks.loop, 'looping'), flags, 2),
      paused.enqueue(named(add, 'paused'), 1, 2),
      spawn(named(echo, 'dependent'), new Completer().future),
      handle.future,
    ];
    await reaches(flags, 1, 2);
    const error = await shutdown({ timeout: 10 }).catch((error) => error);
    expect(error).toBeInstanceOf(TimeoutError);
    for (const name of ['5 tasks', 'blocked', 'looping', 'paused', 'dependent', 'deferred'])
      expect(error.message).toContain(name);
    expect(futures.map((future) => future.state)).toEqual(futures.map(() => 'rejected'));
    // Until here, since a handle that is collected leaves its group.
    handle[Symbol.dispose]();
    expect(stats().lanes).toBe(0);
    init({ workers: 2 });
    expect(await spawn(add, 1, 2)).toBe(3);
  });

  test('a shutdown whose tasks end in time resolves', async () => {
    const pending = spawn(echoLater, 1, 10);
    await Promise.all([shutdown({ timeout: 60_000 }), shutdown()]);
    expect(pending.state).toBe('fulfilled');
  });
});

test.each(['a signal shared by a million tasks', 'selects on one future', 'completers that never settle'])(
  'nothing leaks: %s',
  async (scenario) => {
    // From Node 24 a lane's young generation would grow by 25 MiB at a time, which is no leak.
    const options = ['--expose-gc', '--max-semi-space-size=2'];
    expect(await runProgram('leaks.js', scenario, ...options)).toEqual(printed('flat\n'));
  },
);
