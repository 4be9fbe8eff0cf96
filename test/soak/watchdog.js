// Ends the process, after a snapshot, if something takes too long. It has a thread, since the owner may be blocked.
const { writeSync } = require('node:fs');
const { Worker, parentPort, workerData } = require('node:worker_threads');

/** For the snapshot, which another thread writes. */
const DUMP_MS = 2000;

exports.startWatchdog = (limitMs) => {
  require('green-arena').dumpOnSignal();
  const worker = new Worker(__filename, { workerData: { limitMs } });
  worker.unref();
  return {
    /** Each `post` watches one piece of work at a time. */
    async watch(post, title, work) {
      worker.postMessage({ post, title });
      try {
        return await work();
      } finally {
        worker.postMessage({ post });
      }
    },
  };
};

function bark(title) {
  writeSync(2, `Stalled: ${title} has taken ${workerData.limitMs / 1000} s\n`);
  process.kill(process.pid, 'SIGUSR2');
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), DUMP_MS);
}

if (require.main === module) {
  const timers = [];
  parentPort.on('message', ({ post, title }) => {
    clearTimeout(timers[post]);
    if (title) timers[post] = setTimeout(bark, workerData.limitMs, title);
  });
}
