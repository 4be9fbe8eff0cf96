const { task } = require('green-arena');
const { sep } = require('~paths');

exports.separator = task(module, () => sep);
