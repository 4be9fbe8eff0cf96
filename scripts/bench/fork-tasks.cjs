const { spawn, task, wait } = require('green-arena');
const { mergeSort, queens } = require('./fork-work.cjs');

const search = task(module, (problem) => {
  const parts = queens.divide(problem);
  return parts ? wait(parts.map((part) => spawn(search, part))).reduce((a, b) => a + b, 0) : queens.solve(problem);
});

const merge = task(module, mergeSort.merge);

const sort = task(module, (xs, spare, begin, end) => {
  const edges = mergeSort.divide(begin, end);
  if (!edges) return mergeSort.solve(xs, spare, begin, end);
  wait([0, 1, 2, 3].map((i) => spawn(sort, xs, spare, edges[i], edges[i + 1])));
  wait([0, 2].map((i) => spawn(merge, xs, spare, ...edges.slice(i, i + 3))));
  mergeSort.merge(spare, xs, begin, edges[2], end);
});

module.exports = { search, sort };
