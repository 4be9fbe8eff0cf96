// What the process holds when it is at rest, and whether that has stayed flat.
const { readdirSync } = require('node:fs');
const { countThreads } = require('../support/threads');

const MIB = 2 ** 20;

/** By how much each may rise. Stacks get deeper, and malloc's pages fragment. */
const ALLOWANCES = { otherRssMiB: 32, mallocMiB: 4, ownerHeapMiB: 2, residentHeapMiB: 2, threads: 4, descriptors: 0 };

const inMib = (bytes) => Number((bytes / MIB).toFixed(1));

exports.readGauges = ({ ownerHeap, residentHeap, allocated }, rss = process.memoryUsage.rss()) => ({
  rssMiB: inMib(rss),
  // V8 widens and narrows each young generation by tens of MiB as it sees fit, so heaps are judged by what they use.
  otherRssMiB: inMib(rss - ownerHeap.held - residentHeap.held),
  mallocMiB: inMib(allocated),
  ownerHeapMiB: inMib(ownerHeap.used),
  residentHeapMiB: inMib(residentHeap.used),
  threads: countThreads(),
  descriptors: readdirSync('/dev/fd').length,
});

const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median of each gauge. */
exports.summarise = (readings) =>
  Object.fromEntries(Object.keys(readings[0]).map((gauge) => [gauge, median(readings.map((each) => each[gauge]))]));

/** A line for each gauge that has risen too far. */
exports.findGrowth = (before, after) =>
  Object.keys(ALLOWANCES)
    .filter((gauge) => after[gauge] - before[gauge] > ALLOWANCES[gauge])
    .map((gauge) => `${gauge} has grown from ${before[gauge]} to ${after[gauge]}`);
