// One thread's share of a file that is split by hand.
const { parentPort, workerData } = require('node:worker_threads');
const { addReadings, eachBatch } = require('../data-work.cjs');

const stations = new Map();
eachBatch(workerData.path, (lines) => addReadings(lines, stations), workerData.from, workerData.to);
parentPort.postMessage(stations);
