// The package's two entry files. Lanes start from dist/index.js and the addon lies beside it, so
// neither works inside a bundle. They have to say so before anything else: there, even `require` may be missing.
const MESSAGE =
  'green-arena has been bundled into this file, but it needs its own files at run time. Mark "green-arena" as ' +
  "external (esbuild: --external:green-arena; webpack: externals: ['green-arena']) and install it beside the bundle";
const REFUSAL = `throw Object.assign(new Error(${JSON.stringify(MESSAGE)}), { code: 'ERR_BUNDLED' });`;

/** A test's mocks of Node's modules are not meant for the library. */
export const commonJsIntro = `if (typeof jest === 'object') require = jest?.requireActual ?? require;`;

/**
 * Compiling the library is a fifth of a lane's start, so the owner hands lanes its own compiled code. Only a Script
 * gives and takes that, and it cannot run in a test runner's sandbox. A bundler's `module` has no file name.
 */
export const commonJsEntry = `if (!module.filename) ${REFUSAL}
${commonJsIntro}
const { readFileSync } = require('node:fs');

if (require('node:url').fileURLToPath instanceof Function) {
  const filename = __dirname + '/library.js';
  const seat = require('node:worker_threads').workerData?.greenArenaSeat;
  const size = seat?.library === filename ? Atomics.load(seat.code.size, 0) : 0;
  const cachedData = size > 0 ? seat.code.bytes.subarray(0, size) : undefined;
  const source = '(function (exports, require, module, __filename, __dirname) {' + readFileSync(filename, 'latin1') + '\\n})';
  module.script = new (require('node:vm').Script)(source, { filename, cachedData });
  module.script.runInThisContext()(exports, require, module, filename, __dirname);
} else {
  module.exports = require('./library.js');
}
`;

/**
 * `import` gets the instance that `require` gets. Going through createRequire spares Node the scan for a
 * CommonJS module's exports, and an installed copy is known by its path without reading anything.
 */
export const moduleEntry = (names) => `import { createRequire } from 'node:module';

function isBundled({ url, webpack }) {
  if (webpack || !url) return true;
  try {
    return !url.endsWith('/green-arena/dist/index.mjs') && createRequire(url)('../package.json').name !== 'green-arena';
  } catch {
    return true;
  }
}

if (isBundled(import.meta)) ${REFUSAL}

export const { ${names.join(', ')} } = createRequire(import.meta.url)('./index.js');
`;
