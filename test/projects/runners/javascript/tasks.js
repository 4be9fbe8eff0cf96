const { task } = require('green-arena');

exports.twice = task(module, (n) => 2 * n);
exports.hasLoader = task(module, () => '.ts' in require.extensions);
