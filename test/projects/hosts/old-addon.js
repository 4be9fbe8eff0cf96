const { importTask, isMain, spawn, task } = require('green-arena');
const { fib } = require('./tasks');

const loadLate = task(module, () => require('old-addon'));

async function main() {
  require('old-addon');
  for (const loader of [importTask(module, 'old-addon'), loadLate]) {
    await spawn(loader).catch((error) => console.log(error.code, error.message));
  }
  console.log(await spawn(fib, 10));
}

if (isMain()) main();
