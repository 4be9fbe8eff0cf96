const { createHmac } = require('node:crypto');
const { once } = require('node:events');
const { MessageChannel } = require('node:worker_threads');
const { spawn, task, transfer, wait } = require('green-arena');

exports.answer = task(module, async ({ port }) => {
  const [question] = await once(port, 'message');
  port.postMessage(question * 2);
  port.close();
});

exports.makePort = task(module, (greeting) => {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(greeting);
  return transfer(port2, [port2]);
});

exports.passOn = task(module, (value) => wait(spawn(exports.answer, transfer(value, [value.port]))));

exports.runModule = task(module, (compiled) => new WebAssembly.Instance(compiled).exports.answer());
exports.growAndWrite = task(module, (memory) => {
  memory.grow(1);
  new Uint8Array(memory.buffer)[0] = 9;
});
exports.readBlob = task(module, (blob) => blob.text());
exports.sign = task(module, (key, text) => createHmac('sha256', key).update(text).digest('hex'));
exports.readStream = task(module, (readable) => new Response(readable).text());
exports.makeBlobAndDie = task(module, (out) => {
  wait(out.send(new Blob(['last words'])));
  process.exit(1);
});
exports.readPort = task(module, (completer) =>
  completer.future.then(
    (port) => port.constructor.name,
    (error) => error.code,
  ),
);
