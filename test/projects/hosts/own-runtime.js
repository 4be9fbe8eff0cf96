// The host uses the same copy as the plugin, and sets its options after the plugin has run.
const { Arena, Channel, init, spawn, wait } = require('green-arena');
const { checkSync } = require('eslint-plugin-spelling');
const { block, fib } = require('./tasks');

function tryInit(workers) {
  try {
    init({ workers });
    return new Arena().maxConcurrency;
  } catch (error) {
    return error.code;
  }
}

checkSync('the');
const channel = new Channel();
const pending = new Arena().enqueue(block, new Int32Array(new SharedArrayBuffer(4)), channel);
console.log(tryInit(3));
wait([channel.send(1), pending]);
console.log(tryInit(3), checkSync('the').isRight, wait(spawn(fib, 10)));
