import { createRequire } from 'node:module';
import { isMain, spawn, task } from 'green-arena';

const { cache } = createRequire(import.meta.url);
const extras = task(import.meta, () => [
  Object.keys(cache).some((file) => /tsx|loaders/.test(file)),
  process.sourceMapsEnabled,
]);

if (isMain()) console.log(...(await spawn(extras)), ...extras.fn());
