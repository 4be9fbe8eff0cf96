const { spawn, task, wait } = require('green-arena');

const fib = task(module, (n) => (n < 2 ? n : wait(spawn(fib, n - 1)) + fib.fn(n - 2)));

exports.fib = fib;
exports.spin = task(module, (started) => {
  Atomics.add(started, 0, 1);
  Atomics.notify(started, 0);
  for (;;);
});
exports.block = task(module, (started, channel) => {
  Atomics.add(started, 0, 1);
  Atomics.notify(started, 0);
  return wait(channel.recv());
});
