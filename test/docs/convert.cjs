const { task } = require('green-arena');
const { rateOf } = require('./rates.cjs');

exports.convert = task(module, (dollars, currency) => dollars * rateOf(currency));
