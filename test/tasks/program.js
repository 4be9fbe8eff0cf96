const { execSync } = require('node:child_process');
const { task } = require('green-arena');

exports.variable = task(module, (name) => process.env[name]);
exports.variableOfChild = task(module, (name) => execSync(`printf %s "$${name}"`, { encoding: 'utf8' }));
exports.print = task(module, (stream, chunks) => chunks.forEach((chunk) => process[stream].write(chunk)));
