const WARM_UP_MS = 400;
const MEASURE_MS = 600;

async function repeatFor(ms, round) {
  const start = performance.now();
  let rounds = 0;
  do {
    await round();
    rounds++;
  } while (performance.now() - start < ms);
  return (performance.now() - start) / rounds;
}

/** The milliseconds that `round` takes once it is warm. */
exports.timeWarm = async (round) => {
  await repeatFor(WARM_UP_MS, round);
  return repeatFor(MEASURE_MS, round);
};

exports.expect = (actual, expected) => {
  if (actual !== expected) throw new Error(`Wrong result: ${actual} instead of ${expected}`);
};
