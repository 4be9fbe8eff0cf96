/** The bodies of loops. In the skewed ones an index costs more the later it comes. */
exports.bodies = {
  scale(begin, end, xs) {
    for (let i = begin; i < end; i++) xs[i] = xs[i] * 0.5 + 0.5;
  },
  sum(begin, end, xs) {
    let sum = 0;
    for (let i = begin; i < end; i++) sum += xs[i];
    return sum;
  },
  scaleSkewed(begin, end, xs) {
    for (let i = begin; i < end; i++) xs[i] = settle(xs[i], (64 * i) / xs.length);
  },
  sumSkewed(begin, end, xs) {
    let sum = 0;
    for (let i = begin; i < end; i++) sum += settle(xs[i], (64 * i) / xs.length);
    return sum;
  },
};

function settle(x, steps) {
  for (let step = 0; step < steps; step++) x = x * 0.5 + 0.5;
  return x;
}
