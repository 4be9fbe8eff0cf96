const { task } = require('green-arena');

exports.square = task(module, (n) => n * n);
