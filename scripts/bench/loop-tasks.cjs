const { task } = require('green-arena');
const { bodies } = require('./loop-work.cjs');

module.exports = Object.fromEntries(Object.entries(bodies).map(([name, body]) => [name, task(module, body)]));
module.exports.add = task(module, (a, b) => a + b);
