// Counts the lines of a text. The argument names where that comes from.
const { writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const { init, isMain, parallelLines, task, wait } = require('green-arena');
const { peakMemory } = require('../support/memory');
const { withFolder } = require('../support/programs');
const { add } = require('../tasks/basic');

const MEBIBYTES = 600;
const count = task(module, (lines) => lines.length);
const countIn = (source) => parallelLines(source, count, add);

async function* large() {
  const chunk = Buffer.alloc(2 ** 20, `${'x'.repeat(127)}\n`);
  for (let i = 0; i < MEBIBYTES; i++) yield chunk;
}

const judge = (lines) =>
  lines === MEBIBYTES * 2 ** 13 && peakMemory() < 400 * 2 ** 20 ? 'flat' : `${lines} ${peakMemory()}`;

const scenarios = {
  stdin: () => countIn(process.stdin),
  'stdin by its path': async () => wait(countIn('/dev/stdin')),
  'large stream': () => countIn(large()).then(judge),
  'large file': () =>
    withFolder({}, async (folder) => {
      await writeFile(join(folder, 'large'), large());
      return judge(await countIn(join(folder, 'large')));
    }),
};

if (isMain()) {
  init({ workers: 2 });
  void scenarios[process.argv[2]]().then(console.log);
}
