const { setTimeout } = require('node:timers/promises');
const { getHeapStatistics, setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { isMain, task } = require('green-arena');

if (isMain()) setFlagsFromString('--expose-gc');
let gc;

/** Returns the bytes that this thread's heap uses, and those that it holds. Finalizers free more, and run between the collections. */
exports.collectGarbage = task(module, async () => {
  gc ??= runInNewContext('gc');
  for (let i = 0; i < 3; i++) await setTimeout(1, gc());
  const { used_heap_size: used, total_physical_size: held } = getHeapStatistics();
  return { used, held };
});
