const { Arena, DeadlockError, LaneLostError, TaskGroup, shutdown, spawn, stats, wait } = require('green-arena');
const { reaches, sharedInts } = require('./support/schedulers');
const { currentArena, deferAndDie, dropHandle, joinGroup, joinOwnGroup } = require('./tasks/arenas');
const { add, count, echoLater, fail, fib, gather } = require('./tasks/basic');
const { addMembers, untilAborted } = require('./tasks/structure');

afterAll(() => shutdown());

test('join covers members that members add', async () => {
  const group = new TaskGroup();
  const counter = sharedInts();
  void group.run(addMembers, group, counter, 100);
  expect(await group.join()).toBe('complete');
  expect(counter[0]).toBe(101);
});

test('the first failure cancels the rest, and the group can be used again', async () => {
  const group = new TaskGroup();
  const flags = sharedInts(2);
  const sibling = group.run(untilAborted, flags);
  await reaches(flags);
  void group.run(fail, 'first');
  expect(() => group.wait()).toThrow('first');
  expect([sibling.state, flags[1]]).toEqual(['rejected', 1]);
  expect(group.runAndWait(fib, 10)).toBe('complete');
  expect(group.wait()).toBe('complete');
});

test('cancel stops queued members and signals running ones, until the next wait', async () => {
  const group = new TaskGroup();
  const [flags, counter] = [sharedInts(2), sharedInts()];
  const running = group.run(untilAborted, flags);
  const dependant = group.run(count, counter, running);
  await reaches(flags);
  group.cancel();
  const late = group.run(count, counter);
  expect(group.wait()).toBe('cancelled');
  expect([running.state, dependant.state, late.state, flags[1], counter[0]]).toEqual([
    'rejected',
    'rejected',
    'rejected',
    1,
    0,
  ]);
  expect(group.runAndWait(count, counter)).toBe('complete');
  expect(counter[0]).toBe(1);
});

test.each([
  ['complete', (group, handle) => group.run(handle)],
  ['cancelled', (group) => group.cancel()],
  ['failed', (group) => group.run(fail, 'failed')],
])('several waiters all see that it is %s', async (outcome, end) => {
  const group = new TaskGroup();
  const handle = group.defer(add, 1, 2);
  const before = stats().suspensions;
  const joins = [group.join(), group.join(), spawn(joinGroup, group), spawn(joinGroup, group)];
  const outcomes = Promise.all(joins.map((join) => join.catch((error) => error.message)));
  while (stats().suspensions < before + 2) await new Promise(setImmediate);
  end(group, handle);
  expect(await outcomes).toEqual(new Array(4).fill(outcome));
});

test('a deferred task counts at once, and starts where its handle is run', async () => {
  const [group, arena] = [new TaskGroup(), new Arena()];
  const handle = group.defer(currentArena);
  const joined = group.join();
  await spawn(echoLater, 0, 10);
  expect([joined.state, handle.future.state]).toEqual(['pending', 'pending']);
  expect(arena.enqueue(handle)).toBe(handle.future);
  expect([await joined, (await handle.future) === arena]).toEqual(['complete', true]);
  expect(wait(group.run(group.defer(add, spawn(add, 1, 2), 4)))).toBe(7);
});

test('a handle runs once, in its own group, and survives a refusal', async () => {
  const [group, closed] = [new TaskGroup(), new Arena()];
  const counter = sharedInts();
  const handle = group.defer(count, counter);
  await closed.close();
  expect(() => new TaskGroup().run(handle)).toThrow('another group');
  expect(() => closed.enqueue(handle)).toThrow('closed');
  void group.run(handle);
  expect(() => group.run(handle)).toThrow('runs once');
  handle[Symbol.dispose]();
  expect([group.wait(), counter[0]]).toEqual(['complete', 1]);
});

test('a handle leaves its group when it is disposed of, or its task ends or dies', async () => {
  const group = new TaskGroup();
  const counter = sharedInts();
  const handle = group.defer(count, counter);
  handle[Symbol.dispose]();
  expect(() => group.run(handle)).toThrow('disposed of');
  await Promise.all([spawn(dropHandle, group, counter), spawn(dropHandle, undefined, counter)]);
  await expect(spawn(deferAndDie, group, counter)).rejects.toThrow(LaneLostError);
  expect([group.wait(), handle.future.state, counter[0]]).toEqual(['complete', 'rejected', 0]);
});

test('blocking while holding an unscheduled handle is a DeadlockError', () => {
  const group = new TaskGroup();
  const handle = group.defer(gather, sharedInts(), 1);
  for (const block of [() => group.wait(), () => wait(group.join()), () => wait(handle.future)])
    expect(block).toThrow(DeadlockError);
  void group.run(handle);
  expect(group.wait()).toBe('complete');
});

test.each([0, 2])('joining from a member, %i levels down, is a DeadlockError', (depth) => {
  const group = new TaskGroup();
  expect(() => group.runAndWait(joinOwnGroup, group, depth)).toThrow(DeadlockError);
});
