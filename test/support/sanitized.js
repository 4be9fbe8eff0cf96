// Runs before each suite of `npm run test:sanitized`, and fails it unless the addon in use is the instrumented one.
const { readFileSync, realpathSync } = require('node:fs');
const { join } = require('node:path');

beforeAll(() => {
  require('green-arena');
  const addon = realpathSync(join(process.env.GREEN_ARENA_PREBUILD, 'build', 'Release', 'green_arena.node'));
  const mapped = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\/green_arena\.node$/gm);
  expect([...new Set(mapped)]).toEqual([addon]);
  const binary = readFileSync(addon);
  expect(['__asan_report_load', '__ubsan_handle_'].filter((call) => !binary.includes(call))).toEqual([]);
});
