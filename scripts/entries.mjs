// What the package's two entry files begin with. Lanes start from dist/index.js and the addon lies beside it, so
// neither works inside a bundle. They have to say so before anything else: there, even `require` may be missing.
const MESSAGE =
  'green-arena has been bundled into this file, but it needs its own files at run time. Mark "green-arena" as ' +
  "external (esbuild: --external:green-arena; webpack: externals: ['green-arena']) and install it beside the bundle";
const REFUSAL = `throw Object.assign(new Error(${JSON.stringify(MESSAGE)}), { code: 'ERR_BUNDLED' });`;

/** A bundler's `module` has no file name. And a test's mocks of Node's modules are not meant for the library. */
export const commonJsIntro = `if (!module.filename) ${REFUSAL}
if (typeof jest === 'object') require = jest?.requireActual ?? require;`;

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
