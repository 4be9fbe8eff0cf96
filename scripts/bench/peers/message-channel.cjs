// One end of a MessageChannel. Side 0 sums what it receives.
const { parentPort, receiveMessageOnPort, workerData } = require('node:worker_threads');

const { port, pattern, polling, side } = workerData;

function receive(count, onNumber) {
  if (!polling) {
    return new Promise((resolve) => {
      port.on('message', function listener(n) {
        onNumber(n);
        if (--count > 0) return;
        port.off('message', listener);
        resolve();
      });
    });
  }
  while (count > 0) {
    const received = receiveMessageOnPort(port);
    if (!received) continue;
    onNumber(received.message);
    count--;
  }
}

parentPort.on('message', async (count) => {
  let sum = 0;
  if (side === 0) {
    if (pattern === 'ping-pong') port.postMessage(1);
    await receive(count, (n) => {
      sum += n;
      if (pattern === 'ping-pong' && n < count) port.postMessage(n + 1);
    });
  } else if (pattern === 'ping-pong') {
    await receive(count, (n) => port.postMessage(n));
  } else {
    for (let i = 1; i <= count; i++) port.postMessage(i);
  }
  parentPort.postMessage(sum);
});
