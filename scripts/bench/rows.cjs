/**
 * A row has the `unit` of its figure, where less is better, and `measure(contender, threads)`.
 * `target` is the least ratio of the best peer's figure to ours; `compare` asks for that ratio
 * without a target, and `limit` is a bound on ours alone. `references` are measured and shown, and are no peers.
 * `prepare` makes its inputs.
 */
module.exports = {
  ...require('./rows/calls.cjs'),
  ...require('./rows/payloads.cjs'),
  ...require('./rows/trees.cjs'),
  ...require('./rows/data.cjs'),
  ...require('./rows/loops.cjs'),
  ...require('./rows/fork-join.cjs'),
  ...require('./rows/preemption.cjs'),
  ...require('./rows/async.cjs'),
  ...require('./rows/channels.cjs'),
  ...require('./rows/native.cjs'),
  ...require('./rows/process.cjs'),
  ...require('./rows/examples.cjs'),
};
