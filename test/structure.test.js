const { shutdown } = require('green-arena');
const { describeSchedulers, reaches, sharedInts } = require('./support/schedulers');
const { count, meet } = require('./tasks/basic');
const tasks = require('./tasks/structure');

describeSchedulers(({ start }) => {
  test('children end before their parent', async () => {
    const counter = sharedInts();
    await start(tasks.leaveChildren, counter);
    expect(counter[0]).toBe(10);
  });

  test('a failing parent cancels its descendants, and ends after them', async () => {
    const flags = sharedInts(2);
    await expect(start(tasks.failOnceChildrenRun, flags)).rejects.toThrow('parent');
    expect(flags[1]).toBe(2);
  });

  test('a failure that nothing observes fails the parent, and cancels its siblings', async () => {
    const flags = sharedInts(2);
    await expect(start(tasks.ignoreFailure, flags)).rejects.toThrow('ignored');
    expect(flags[1]).toBe(flags[0]);
  });

  test('a failure may be observed long after it happened', async () => {
    expect(await start(tasks.observeLate)).toBe('caught');
  });

  test('an unobserved cancellation is no failure', async () => {
    expect(await start(tasks.cancelChild, sharedInts(2))).toBe('fine');
  });

  test('a cancelled task sees its signal abort even in a loop', async () => {
    const flags = sharedInts(2);
    const future = start(tasks.spinUntilAborted, flags);
    await reaches(flags);
    future.cancel('enough');
    await expect(future).rejects.toMatchObject({ name: 'AbortError', code: 'ABORT_ERR', cause: 'enough' });
    expect([future.state, flags[1]]).toEqual(['rejected', 1]);
  });

  test("a group's failure fails its maker if it is never joined", async () => {
    await expect(start(tasks.abandonGroup)).rejects.toThrow('never joined');
  });

  test('groups nest', async () => {
    expect(await start(tasks.sumInGroup, 10)).toBe(1024);
  });

  test('a detached task outlives its starter, and shutdown waits for it', async () => {
    const gate = sharedInts();
    await start(tasks.detach, gate);
    await reaches(gate);
    const ended = shutdown();
    expect(ended.state).toBe('pending');
    Atomics.add(gate, 0, 1);
    await ended;
  });
});

// Without preemption, or the queued task could take a slot before it is cancelled.
describeSchedulers(
  ({ slots, start }) => {
    test('a task that is cancelled in the queue never starts', async () => {
      const gate = sharedInts();
      const counter = sharedInts();
      const hogs = Array.from({ length: slots }, () => start(meet, gate, slots + 1));
      await reaches(gate, slots);
      const queued = start(count, counter);
      queued.cancel();
      await expect(queued).rejects.toMatchObject({ name: 'AbortError' });
      Atomics.add(gate, 0, 1);
      await Promise.all(hogs);
      expect(counter[0]).toBe(0);
    });
  },
  { quantum: Infinity },
);
