const { runProgram } = require('./support/programs');

test.each([
  ['chain', 1e6],
  ['lattice', 1e6],
  ['failure', 2e5],
  ['turns', 2e5],
])('a %s through %i dependent tasks ends, in under 2 KB a task', async (shape, size) => {
  const { code, stdout, stderr } = await runProgram('graphs.js', `${shape} ${size}`);
  const [right, megabytes] = stdout.split(' ');
  expect([code, right, stderr]).toEqual([0, 'true', '']);
  expect(Number(megabytes)).toBeLessThan(150 + size / 512);
});
