const { runProgram } = require('./support/programs');

test.each([
  'a thread that only frees arguments',
  'a worker that has left its arena',
  'a future whose dependants were cancelled',
])('nothing leaks: %s keeps no blocks for reuse', async (scenario) => {
  const { code, stdout, stderr } = await runProgram('hoarding.js', scenario);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  // A full cache is more than this.
  expect(Number.parseInt(stdout)).toBeLessThan(1024);
});
