const { spawn } = require('green-arena');
const { hasLoader, twice } = require('./tasks');

test('instrumented JavaScript runs, with no TypeScript loader', async () => {
  expect([await spawn(twice, 21), await spawn(hasLoader)]).toStrictEqual([42, false]);
});
