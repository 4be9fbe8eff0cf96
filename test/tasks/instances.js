// Tasks whose module does not import the classes of their values.
const { isMainThread } = require('node:worker_threads');
const { TaskLocal, copyable, spawn, task, wait } = require('green-arena');
const { add } = require('./basic');

const describe = (value) => `${value.constructor.name} ${value.cents ?? value.length}`;

exports.price = new TaskLocal('price');
exports.describe = task(module, (...values) => values.map(describe).join());
exports.describeLater = task(module, async (value) => describe(await value));
exports.describeLocal = task(module, () => describe(exports.price.get()));
exports.describeTurn = task(module, ({ value }) => describe(value));
exports.describeAll = task(module, (channel) => [...channel].map(describe));
exports.makeMoney = task(module, (cents) => new (require('./classes').Money)(cents));
exports.viaChild = task(module, (value) => wait(spawn(exports.describe, value)));

/** Its `load` uses the mailbox. */
class Sum {
  constructor(value) {
    this.value = value;
  }
}
exports.Sum = copyable(module, Sum, {
  save: ({ value }) => value,
  load: (value) => new Sum(isMainThread ? wait(spawn(add, value, 1)) : value + 1),
});
