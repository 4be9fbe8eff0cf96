// Uneven divide and conquer. Each `divide` gives the parts of a problem, or nothing for a leaf.

const BOARD = 13;
const FULL = 2 ** BOARD - 1;
/** Rows down to which a placement is a problem of its own. */
const DIVIDED_ROWS = 3;

function countQueens(columns, left, right) {
  if (columns === FULL) return 1;
  let count = 0;
  for (let free = FULL & ~(columns | left | right), bit; (bit = free & -free); free ^= bit)
    count += countQueens(columns | bit, (left | bit) << 1, (right | bit) >> 1);
  return count;
}

exports.queens = {
  root: [0, 0, 0, 0],
  solutions: 73712,
  divide([row, columns, left, right]) {
    const parts = [];
    // Some branches are cut a row later than others.
    if (row >= DIVIDED_ROWS - (columns % 5 === 1 ? 1 : 0) + (columns % 7 === 0 ? 1 : 0)) return undefined;
    for (let free = FULL & ~(columns | left | right), bit; (bit = free & -free); free ^= bit)
      parts.push([row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1]);
    return parts;
  },
  solve: ([, columns, left, right]) => countQueens(columns, left, right),
};

const LEAF_LENGTH = 16_384;

function merge(from, to, begin, middle, end) {
  for (let i = begin, left = begin, right = middle; i < end; i++)
    to[i] = right === end || (left < middle && from[left] <= from[right]) ? from[left++] : from[right++];
}

function sortRange(xs, spare, begin, end) {
  if (end - begin < 2) return;
  const middle = (begin + end) >> 1;
  sortRange(spare, xs, begin, middle);
  sortRange(spare, xs, middle, end);
  merge(spare, xs, begin, middle, end);
}

exports.mergeSort = {
  length: 2_000_000,
  merge,
  /** The edges of four parts. The two halves are equal, and each is cut unevenly. */
  divide: (begin, end) =>
    end - begin > LEAF_LENGTH && [0, 0.1, 0.5, 0.85, 1].map((share) => begin + Math.floor(share * (end - begin))),
  solve(xs, spare, begin, end) {
    spare.set(xs.subarray(begin, end), begin);
    sortRange(xs, spare, begin, end);
  },
  /** One half of a problem, serially, into `spare`. */
  solveHalf(xs, spare, begin, middle, end) {
    exports.mergeSort.solveAll(xs, spare, begin, middle);
    exports.mergeSort.solveAll(xs, spare, middle, end);
    merge(xs, spare, begin, middle, end);
  },
  solveAll(xs, spare, begin, end) {
    const { divide, solve, solveHalf } = exports.mergeSort;
    const edges = divide(begin, end);
    if (!edges) return solve(xs, spare, begin, end);
    solveHalf(xs, spare, ...edges.slice(0, 3));
    solveHalf(xs, spare, ...edges.slice(2));
    merge(spare, xs, begin, edges[2], end);
  },
};
