const { task } = require('green-arena');

const ballast = [1, 2, 3];

exports.ballast = ballast;
exports.weigh = task(module, () => ballast.length);
