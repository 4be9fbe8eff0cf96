// Requests for turns, joins and completers that are given up, or used in unusual ways.
const { setTimeout } = require('node:timers/promises');
const {
  Arena,
  AsyncValue,
  Completer,
  DeadlockError,
  DebugScheduler,
  TaskGroup,
  TimeoutError,
  shutdown,
  sleep,
  spawn,
  stats,
  wait,
} = require('green-arena');
const { sharedInts, times } = require('./support/schedulers');
const { count, echo, fail } = require('./tasks/basic');
const tasks = require('./tasks/waiting');

afterAll(() => shutdown());

test('a turn that has failed or been cancelled ends the task that it is passed to', async () => {
  const value = new AsyncValue(1);
  const cancelled = value.write();
  cancelled.cancel();
  await expect(spawn(tasks.read, cancelled)).rejects.toMatchObject({ name: 'AbortError' });
  await expect(spawn(tasks.writeThenFail, value.write())).rejects.toThrow('writer');
  const failed = value.write();
  while (failed.state === 'pending') await setTimeout(1);
  await expect(spawn(tasks.read, failed)).rejects.toThrow('writer');
});

test('a wait that throws gives up the turns that it had got', async () => {
  const value = new AsyncValue(1);
  const turn = value.write();
  expect(() => wait([turn, sleep(60_000)], { timeout: 5 })).toThrow(TimeoutError);
  expect(() => wait(turn)).toThrow('was cancelled');
  expect(() => wait([value.write(), value.read()])).toThrow(DeadlockError);
  expect(await value.get()).toBe(1);
});

test("a read behind a writer behind one's own read, and a get behind a write of the same call, are deadlocks", async () => {
  const list = new AsyncValue([]);
  const held = wait(list.read());
  const writer = spawn(tasks.append, list.write(), 1);
  expect(() => wait(list.get())).toThrow(DeadlockError);
  held[Symbol.dispose]();
  await writer;
  expect(() => spawn(tasks.append, list.write(), list.get())).toThrow(DeadlockError);
  const earlier = list.get();
  await spawn(tasks.append, list.write(), earlier);
  expect(await list.get()).toEqual([1, [1]]);
});

test('a request made before a release keeps its place', () => {
  const [lock, list] = [new AsyncValue(0), new AsyncValue([])];
  const held = wait(lock.write());
  const next = spawn(tasks.appendTo, lock.write(), list, 'second');
  const { suspensions } = stats();
  const turn = list.write();
  held[Symbol.dispose]();
  while (stats().suspensions === suspensions && next.state === 'pending');
  wait(turn).value.push('first');
  wait(turn)[Symbol.dispose]();
  wait(next);
  expect(wait(list.get())).toEqual(['first', 'second']);
});

test('a spawn among the arguments does not split the turns of a call', async () => {
  const [a, b] = [new AsyncValue(0), new AsyncValue(0)];
  await Promise.all([spawn(tasks.moveAroundSpawn, a, b, 1000), spawn(tasks.moveAroundSpawn, b, a, 999)]);
  expect([await a.get(), await b.get()]).toEqual([-1, 1]);
});

test('a join that has timed out leaves the failure to the next', async () => {
  const [group, gate] = [new TaskGroup(), new Completer()];
  const member = group.run(fail, gate.future);
  expect(() => wait(group.join(), { timeout: 1 })).toThrow(TimeoutError);
  gate.resolve('why');
  while (member.state === 'pending') await setTimeout(1);
  await expect(group.join()).rejects.toThrow('why');
});

test('a failure that is an AbortError stays a failure for a dependant that comes late', async () => {
  const failed = spawn(tasks.throwCancellation);
  await expect(failed).rejects.toMatchObject({ name: 'AbortError' });
  const before = stats().failed;
  await expect(spawn(echo, failed)).rejects.toMatchObject({ name: 'AbortError' });
  expect(stats().failed).toBe(before + 1);
});

test('tasks on one lane each have their own future of a Completer, and their own copy of its value', async () => {
  const [arena, gate] = [new Arena({ maxConcurrency: 1 }), new Completer()];
  await arena.enqueue(tasks.cancelFutureOf, gate);
  gate.resolve([]);
  expect(await Promise.all(times(3, () => arena.enqueue(tasks.extendResultOf, gate)))).toEqual([1, 1, 1]);
});

test('a debug scheduler goes on while its caller is inside an arena', () => {
  const value = new DebugScheduler().execute(() => {
    const future = spawn(echo, 1);
    return new Arena().execute(() => wait(future));
  });
  expect(value).toBe(1);
});

test('an arena of one reserved slot resumes a task that was suspended during execute', async () => {
  for (let i = 0; i < 20; i++) {
    const [arena, gate] = [new Arena({ maxConcurrency: 1, reservedSlots: 1 }), new Completer()];
    const future = arena.execute(() => {
      const waiting = spawn(tasks.waitForEach, gate);
      while (stats(arena).waiting === 0) wait(sleep(1));
      return waiting;
    });
    await setTimeout(1);
    gate.resolve(i);
    expect(await future).toEqual([i]);
    await arena.close();
  }
});

test('an async observer lets every task through', async () => {
  const [arena, counter] = [new Arena({ maxConcurrency: 1 }), sharedInts()];
  arena.observe({ onEntry: tasks.turnOnce, onExit: tasks.turnOnce });
  for (let i = 0; i < 20; i++) await setTimeout(1, await arena.enqueue(count, counter));
  await arena.close();
  expect(counter[0]).toBe(20);
});
