// Prints what the plugin has changed of the things that its host can see.
const Module = require('node:module');

const observe = () => ({
  globals: Reflect.ownKeys(globalThis).map(String).join(),
  variables: JSON.stringify(process.env),
  signalsAndErrors: process
    .eventNames()
    .filter((name) => /^SIG|^un/.test(String(name)))
    .join(),
  prepareStackTrace: Error.prepareStackTrace,
  stackTraceLimit: Error.stackTraceLimit,
  sourceMaps: process.sourceMapsEnabled,
  extensions: Object.keys(require.extensions).join(),
  resolveFilename: Module._resolveFilename,
  dlopen: process.dlopen,
  stdout: process.stdout,
  stderr: process.stderr,
  exitCode: process.exitCode,
  whatKeepsItAlive: process.getActiveResourcesInfo().join(),
});

const before = observe();
const { isRight } = require('eslint-plugin-spelling').checkSync('the');
const after = observe();
console.log(
  isRight,
  Object.keys(before).filter((name) => before[name] !== after[name]),
);
