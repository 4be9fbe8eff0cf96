const { sleep, spawn, task, transfer, wait } = require('green-arena');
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
  parseWithAcorn: task(module, work.parseWithAcorn),
  parseWithBabel: task(module, work.parseWithBabel),
  parseMarkdown: task(module, work.parseMarkdown),
  fib,
  render: task(module, work.render),
  double: task(module, work.double),
  moveBack: task(module, (bytes) => transfer(bytes, [bytes.buffer])),
  burn: task(module, work.burn),
  loopFor: task(module, work.loopFor),
  deriveKey: task(module, work.deriveKey),
  readAndBurn: task(module, work.readAndBurn),
  loopAfterAwait: task(module, work.loopAfterAwait),
  echoAfterAwait: task(module, work.echoAfterAwait),
  nap: task(module, async (ms) => {
    await sleep(ms);
    return ms;
  }),
  produce: task(module, (numbers, count) => {
    for (let i = 1; i <= count; i++) wait(numbers.send(i));
    numbers.close();
  }),
  consume: task(module, (numbers) => {
    let sum = 0;
    for (const n of numbers) sum += n;
    return sum;
  }),
  ping: task(module, (there, back, count) => {
    let sum = 0;
    for (let i = 1; i <= count; i++) {
      wait(there.send(i));
      sum += wait(back.recv());
    }
    there.close();
    return sum;
  }),
  pong: task(module, (there, back) => {
    for (const n of there) wait(back.send(n));
  }),
};
