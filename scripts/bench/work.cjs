// The work that every contender does. Each function takes one argument, as the pools require.
const { readFileSync } = require('node:fs');

const serialFib = (n) => (n < 2 ? n : serialFib(n - 1) + serialFib(n - 2));

module.exports = {
  add: ([a, b]) => a + b,
  echo: (value) => value,
  serialFib,
  minify: (file) => require('terser').minify_sync(readFileSync(file, 'utf8'), { module: true }).code,
};
