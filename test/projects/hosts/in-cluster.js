// The primary never loads the library. Its workers answer, and end by themselves once it disconnects them.
const cluster = require('node:cluster');
const { once } = require('node:events');

async function compute(n) {
  const worker = cluster.fork({ N: n });
  const [result] = await once(worker, 'message');
  worker.disconnect();
  const [code] = await once(worker, 'exit');
  return `${result}/${code}`;
}

if (cluster.isPrimary) {
  Promise.all([compute(10), compute(11)]).then((results) => console.log(...results));
} else {
  const { spawn } = require('green-arena');
  spawn(require('./tasks').fib, Number(process.env.N)).then((result) => process.send(result));
}
