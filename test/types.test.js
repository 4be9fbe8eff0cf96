const { printed, runNode } = require('./support/programs');

test('the public types accept right calls, and refuse wrong ones', async () => {
  expect(await runNode([require.resolve('typescript/bin/tsc'), '--project', 'test/types'])).toEqual(printed(''));
});
