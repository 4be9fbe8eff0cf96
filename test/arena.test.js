const { Arena, DeadlockError, TaskGroup, shutdown, spawn, stats, transfer, wait } = require('green-arena');
const { reaches, sharedInts } = require('./support/schedulers');
const { awaitClose, enqueueAfterGate, executeIn, waitForIdle } = require('./tasks/arenas');
const { add, echo, echoLater, fail, gather, meet } = require('./tasks/basic');
const { occupy, occupySync } = require('./tasks/scheduling');

afterEach(() => shutdown());

describe('Arena', () => {
  test('creating one starts nothing', () => {
    expect(new Arena({ maxConcurrency: 3 }).maxConcurrency).toBe(3);
    expect(new Arena().maxConcurrency).toBe(require('node:os').availableParallelism());
    expect(stats().lanes).toBe(0);
  });

  test('execute runs on the calling thread, and what it starts belongs to the arena', () => {
    const arena = new Arena({ maxConcurrency: 1 });
    const results = arena.execute(() => {
      const group = new TaskGroup();
      const futures = [group.run(add, 1, 2), arena.execute(() => spawn(add, 3, 4))];
      return [group.wait(), ...wait(futures)];
    });
    expect(results).toEqual(['complete', 3, 7]);
    wait(spawn(add, 0, 0));
    expect(stats(arena).completed).toBe(2);
  });

  test('execute takes a slot, and gives it back when it throws', async () => {
    const arena = new Arena({ maxConcurrency: 1 });
    const gauge = sharedInts(3);
    await arena.enqueue(occupySync, gauge);
    const futures = Array.from({ length: 300 }, () => arena.enqueue(occupySync, gauge));
    for (let i = 0; i < 50; i++) arena.execute(() => occupy(gauge));
    expect(() => arena.execute(() => fail.fn('thrown'))).toThrow('thrown');
    await Promise.all(futures);
    expect(gauge[1]).toBe(1);
  });

  test('a task may enter another arena, and from there wait for its own', () => {
    const [home, away] = [new Arena({ maxConcurrency: 1 }), new Arena({ maxConcurrency: 1 })];
    expect(wait(home.enqueue(executeIn, away, home))).toBe(10);
    expect([stats(home).completed, stats(away).completed]).toEqual([2, 1]);
  });

  test('idle waits for what came before it, and for nothing later', async () => {
    const arena = new Arena({ maxConcurrency: 1 });
    const gate = sharedInts();
    const earlier = arena.enqueue(echoLater, 1, 20);
    const idle = arena.idle();
    const later = arena.enqueue(gather, gate, 2);
    await idle;
    expect([earlier.state, later.state]).toEqual(['fulfilled', 'pending']);
    Atomics.add(gate, 0, 1);
  });

  test('close refuses work from outside without taking its buffers, and finishes the rest', async () => {
    const arena = new Arena({ maxConcurrency: 1 });
    const gate = sharedInts();
    const accepted = arena.enqueue(enqueueAfterGate, arena, gate);
    const closed = arena[Symbol.asyncDispose]();
    const buffer = new ArrayBuffer(8);
    expect(() => arena.enqueue(echo, transfer(buffer, [buffer]))).toThrow(/arena is closed/);
    expect(() => arena.enqueue(echo, 1)).toThrow(/arena is closed/);
    expect(() => arena.execute(() => 0)).toThrow(/arena is closed/);
    expect(buffer.byteLength).toBe(8);
    Atomics.add(gate, 0, 1);
    await closed;
    expect([accepted.state, await accepted]).toEqual(['fulfilled', 3]);
  });

  test('waiting for an arena from inside it is a DeadlockError', async () => {
    const arena = new Arena();
    expect(() => arena.execute(() => wait(arena.idle()))).toThrow(DeadlockError);
    await expect(arena.enqueue(waitForIdle, arena)).rejects.toThrow(DeadlockError);
    await expect(arena.enqueue(awaitClose, arena)).rejects.toThrow(DeadlockError);
  });

  test('arenas, groups and tasks travel by reference', async () => {
    const [arena, group] = [new Arena(), new TaskGroup()];
    const back = await spawn(echo, [arena, group, add, arena]);
    expect([back[0] === arena, back[1] === group, back[3] === arena]).toEqual([true, true, true]);
    expect(await spawn(back[2], 1, 2)).toBe(3);
  });
});

test('stats counts the tasks in each state', async () => {
  const arena = new Arena({ maxConcurrency: 1 });
  const [waitingGate, runningGate] = [sharedInts(), sharedInts()];
  await arena.enqueue(add, 1, 2);
  await arena.enqueue(fail, 'counted').catch(() => {});
  void arena.enqueue(gather, waitingGate, 2);
  await reaches(waitingGate);
  void arena.enqueue(meet, runningGate, 2);
  await reaches(runningGate);
  arena.enqueue(add, 1, 2).cancel();
  void arena.enqueue(add, 1, 2);
  expect(stats(arena)).toMatchObject({
    queued: 1,
    running: 1,
    waiting: 1,
    completed: 1,
    failed: 1,
    cancelled: 1,
    lanes: 2,
  });
  for (const gate of [waitingGate, runningGate]) Atomics.add(gate, 0, 1);
  await arena.close();
  expect(stats(arena)).toMatchObject({ queued: 0, running: 0, waiting: 0, completed: 4 });
  expect(stats().completed).toBeGreaterThanOrEqual(4);
});
