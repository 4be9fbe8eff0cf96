// Lanes that end with work left on them, and what lanes see of the program.
const { deepStrictEqual: same, rejects } = require('node:assert');
const { execFile } = require('node:child_process');
const { createWriteStream, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Arena, importTask, task } = require('green-arena');
const { withFolder } = require('../../support/programs');
const { times } = require('../../support/schedulers');
const { variable } = require('../../tasks/program');

let out;
const record = task(module, (file) => void (out ??= createWriteStream(file, { flags: 'a' })).write('x'));
const closeAtEnd = task(module, () => void process.once('beforeExit', () => out?.end()));
const leaveChild = task(module, () => void execFile('cat').unref());

exports.costly = {
  async flush({ between }) {
    await withFolder({}, async (folder) => {
      const [arena, file, rows] = [new Arena({ lanes: 1, setup: closeAtEnd }), join(folder, 'rows'), between(1, 500)];
      await Promise.all([arena.enqueue(leaveChild), ...times(rows, () => arena.enqueue(record, file))]);
      await arena.close();
      same(readFileSync(file).length, rows);
    });
  },
  async variables({ start, below }) {
    process.env.SOAK_REGION = String(below(10));
    same(await start(variable, 'SOAK_REGION'), process.env.SOAK_REGION);
  },
  async failedLoad({ start }) {
    await rejects(start(importTask(module, './missing.mjs')), { code: /MODULE_NOT_FOUND/ });
  },
};
