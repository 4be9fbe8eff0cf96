const { parentPort } = require('node:worker_threads');
const work = require('../work.cjs');

parentPort.on('message', ([name, value]) => parentPort.postMessage(work[name](value)));
