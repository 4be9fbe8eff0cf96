const { task } = require('green-arena');
const work = require('./data-work.cjs');

exports.addReadings = task(module, (lines) => work.addReadings(lines));
exports.mergeReadings = task(module, work.mergeReadings);
exports.countKeys = task(module, (lines, counts) => {
  for (const line of lines) counts.add(work.keyOf(line), 1);
});
exports.addRows = task(module, work.addRows);
exports.joinRows = task(module, work.joinRows);
exports.add = task(module, (a, b) => a + b);
/** A frontier travels as texts of many states, which the main thread never takes apart. */
exports.expand = task(module, ({ visited, mark }, text) => {
  const next = work.expand(text.split(','), mark, (state) => visited.insert(state));
  return Array.from({ length: Math.ceil(next.length / 2000) }, (_, i) => next.slice(2000 * i, 2000 * i + 2000).join());
});
