// One life of the runtime, and the players that keep it busy.
const { deepStrictEqual: same } = require('node:assert');
const { setImmediate, setTimeout } = require('node:timers/promises');
const { Arena, init, shutdown, spawn, stats } = require('green-arena');
const { sharedInts, times } = require('../support/schedulers');
const { collectGarbage } = require('./garbage');
const { namesOf, perform, performInTask } = require('./repertoire');

/** All but the first play the ordinary acts. */
const PLAYERS = 6;
const WORKERS = 3;
const IDLE_MS = 300;
/** Between costly acts, which would otherwise leave the rest little time. */
const BREATH_MS = 150;
/** More threads than the acts ever need at once. */
const PEAK_THREADS = { tbb: 192, green: 16 };

class Company {
  /** Both engines keep the most threads that they have needed. After one large peak, only a leak adds to them. */
  static async found(setting) {
    const company = new Company(setting);
    const arena = new Arena({ maxConcurrency: PEAK_THREADS.tbb });
    const peak = (start, count, arrived = sharedInts()) =>
      Promise.all(times(count, () => start(setting.native.holdThread, arrived, count)));
    await setting.watchdog.watch(0, 'the peak of threads', async () => {
      await peak(arena.enqueue.bind(arena), PEAK_THREADS.tbb);
      await peak(spawn, PEAK_THREADS.green);
      await arena.close();
    });
    return company;
  }

  /** `only` has the names of the acts to play. */
  constructor({ native, watchdog, only, tally }) {
    init({ workers: WORKERS, maxLanes: 64, idleTimeout: IDLE_MS });
    const arenas = [new Arena({ maxConcurrency: 1 }), new Arena({ maxConcurrency: 3, reservedSlots: 1 })];
    this.stage = { arenas, native, workers: WORKERS };
    // Other lanes die or retire, and take with them what they have leaked. This one stays.
    this.resident = new Arena({ lanes: 1 });
    this.watchdog = watchdog;
    this.tally = tally;
    this.chosen = (kind) => namesOf(kind).filter((name) => only.includes(name));
  }

  /** Each player's acts depend only on its source of choices. How they interleave is up to the machine. */
  async play(randoms, ms) {
    const { stage, resident } = this;
    const here = (name, seed) => perform(name, seed, stage);
    const inTask = (name, seed) => spawn(performInTask, name, seed, stage);
    const onResident = (name, seed) => resident.enqueue(performInTask, name, seed, stage, false);
    const parts = (kind, ...ways) => this.chosen(kind).flatMap((name) => ways.map((way) => [name, way]));
    const ordinary = [...parts('anywhere', here, inTask, onResident), ...parts('onOwner', here, here)];
    const end = performance.now() + ms;
    await Promise.all(
      times(PLAYERS, async (player) => {
        const choices = player === 0 ? parts('costly', here) : ordinary;
        while (choices.length > 0 && performance.now() < end) {
          await this.act(player, ...randoms[player].pick(choices), randoms[player].seed());
          await (player === 0 ? setTimeout(BREATH_MS) : setImmediate());
        }
      }),
    );
  }

  async act(player, name, way, seed) {
    const title = `the act ${name} (${way.name}, seed ${seed})`;
    try {
      await this.watchdog.watch(player, title, () => way(name, seed));
    } catch (cause) {
      throw new Error(`Wrong outcome of ${title}`, { cause });
    }
    this.tally[name]++;
  }

  /** Waits until only the resident lane is left. Returns the bytes in its heap, the owner's and malloc's. */
  rest() {
    return this.watchdog.watch(0, 'coming to rest', async () => {
      const residentHeap = await this.resident.enqueue(collectGarbage);
      // Dropped arenas and streams keep lanes that nothing else needs.
      while (stats().lanes > 1) await setTimeout(IDLE_MS / 10, await collectGarbage.fn());
      const ownerHeap = await collectGarbage.fn();
      const { queued, running, waiting } = stats();
      same({ queued, running, waiting }, { queued: 0, running: 0, waiting: 0 });
      return { ownerHeap, residentHeap, allocated: await spawn(this.stage.native.trim) };
    });
  }

  disband() {
    return this.watchdog.watch(0, 'shutdown', shutdown);
  }
}

module.exports = { Company, PLAYERS };
