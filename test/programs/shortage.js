// Programs that have fewer lanes than they could use. The first argument names one.
const { closeSync, openSync } = require('node:fs');
const { execFileSync } = require('node:child_process');
const { init, isMain, spawn } = require('green-arena');
const { times } = require('../support/schedulers');
const { sleepFor } = require('../tasks/faulty');

const scenarios = {
  'no new lanes'() {
    const command = 'ulimit -n 256 && exec "$0" "$1" "without descriptors"';
    execFileSync('sh', ['-c', command, process.execPath, __filename], { stdio: 'inherit' });
  },
  async 'without descriptors'() {
    init({ workers: 1 });
    await spawn(sleepFor, 0);
    const descriptors = [];
    try {
      for (;;) descriptors.push(openSync(__filename));
    } catch {
      const { length } = await Promise.all(times(6, () => spawn(sleepFor, 100)));
      descriptors.forEach((descriptor) => closeSync(descriptor));
      console.log(length);
    }
  },
  async 'long wait'() {
    init({ workers: 1, maxLanes: 2 });
    console.log(
      (await Promise.all([11_000, 1, 1, 1].map((ms) => spawn(sleepFor.with({ dedicated: true }), ms)))).length,
    );
  },
};

if (isMain()) void scenarios[process.argv[2]]();
