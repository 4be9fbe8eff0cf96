const { spawn, task, wait } = require('green-arena');
const work = require('./work.cjs');

const fib = task(module, (n, cutoff) => {
  if (n < cutoff) return work.serialFib(n);
  const left = spawn(fib, n - 1, cutoff);
  return fib.fn(n - 2, cutoff) + wait(left);
});

module.exports = {
  add: task(module, (a, b) => a + b),
  echo: task(module, work.echo),
  minify: task(module, work.minify),
  fib,
};
