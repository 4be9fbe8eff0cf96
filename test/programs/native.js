// Programs with native tasks. The argument names one, and after a colon the library.
const { setTimeout } = require('node:timers/promises');
const { Worker, workerData } = require('node:worker_threads');
const { init, loadNative, shutdown, spawn, stats, wait } = require('green-arena');
const { reaches, sharedInts } = require('../support/schedulers');
const { countThreads } = require('../support/threads');

const [scenario, library] = process.argv[2].split(':');
const tasks = loadNative(library);

async function startLoop(flags = sharedInts(2)) {
  const future = spawn(tasks.loop, flags, 1);
  await reaches(flags, 1, 1);
  return { future };
}

const scenarios = {
  async 'only native'() {
    console.log(await spawn(tasks.fib, 15), stats().lanes);
    void spawn(tasks.nap, sharedInts(2), 20).then(() => console.log('done'));
  },
  overflow: () => spawn(tasks.useStackBelow, 1e6, 3),
  async 'larger stack'() {
    init({ stackSize: 2 ** 22 });
    console.log(await spawn(tasks.useStack, 3500));
  },
  async 'WebAssembly out of bounds'() {
    await spawn(tasks.add, 1, 2);
    // (module (memory 1) (func (export "f") (drop (i32.load (i32.const 70000)))))
    const code = '0061736d0100000001040160000003020100050301000107050101660000' + '0a0c010a0041f0a2042802001a0b';
    const { instance } = await WebAssembly.instantiate(Buffer.from(code, 'hex'));
    try {
      instance.exports.f();
    } catch (error) {
      console.log(error.name);
    }
  },
  async deaf() {
    const { future } = await startLoop();
    await shutdown({ timeout: 1 }).catch((error) =>
      console.log(error.name, /"loop"/.test(error.message), future.state),
    );
    process.exit(7);
  },
  async 'terminated owner'() {
    const flags = sharedInts(2);
    const owner = new Worker(__filename, { workerData: flags, argv: [`stuck owner:${library}`] });
    await reaches(flags, 1, 1);
    await owner.terminate();
    console.log(await spawn(tasks.add, 1, 2));
  },
  'stuck owner': () => wait(spawn(tasks.loop, workerData, 1)),
  async signal() {
    init({ workers: 1, quantum: 1 });
    process.on('SIGVTALRM', () => console.log('the main thread has seen the signal'));
    const flags = sharedInts(4);
    const loops = [1, 2, 3].map((index) => spawn(tasks.loop, flags, index));
    while (stats().preemptions < 50) await setTimeout(1);
    Atomics.store(flags, 0, 1);
    await Promise.all(loops);
  },
  async restart() {
    await require('node:fs/promises').stat('.');
    const before = countThreads();
    for (const workers of [1, 3]) {
      init({ workers });
      const flags = sharedInts(2);
      void spawn(tasks.startNaps, flags, 10, 100);
      await shutdown();
      console.log(flags[1], countThreads() - before);
    }
  },
};

void scenarios[scenario]();
