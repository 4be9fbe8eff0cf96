const { runProgram } = require('./support/programs');

test.each(['mutated', 'random'])('the decoder returns or throws, in little memory, on %s bytes', async (kind) => {
  const { code, stdout, stderr } = await runProgram('decoder-fuzz.js', kind);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const { returned, threw } = JSON.parse(stdout);
  expect(Math.min(returned, threw)).toBeGreaterThan(100);
});
