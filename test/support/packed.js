const { execFileSync } = require('node:child_process');
const { join } = require('node:path');
const { root } = require('./programs');

/** The path of an installable tarball of the current build. Any number of processes may ask at once. */
exports.packedTarball = () =>
  execFileSync(process.execPath, [join(root, 'scripts', 'pack.mjs')], { encoding: 'utf8', env: process.env }).trimEnd();
