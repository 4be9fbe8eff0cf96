// The work that every contender does. Each function takes one argument, as the pools require.
const { readFileSync } = require('node:fs');

const serialFib = (n) => (n < 2 ? n : serialFib(n - 1) + serialFib(n - 2));

/** Fixed work, of about a millisecond a unit. A chain of divisions takes about as long from each of V8's optimizers. */
function burn(units) {
  let state = 1.5;
  for (let i = 0; i < units; i++) for (let j = 0; j < 200_000; j++) state = 3.5 / (state + 0.25);
  return state > 0 ? units : -1;
}

/** Returns the units of work that it has done. */
function loopFor(ms) {
  let units = 0;
  for (const end = performance.now() + ms; performance.now() < end;) units += burn(1);
  return units;
}

let markdown;
let react;

function render({ title, rows }) {
  const { h, renderToString } = (react ??= { h: require('react').createElement, ...require('react-dom/server') });
  const row = (_, i) =>
    h('li', { key: i, className: i % 2 ? 'odd' : 'even' }, h('a', { href: `/item/${i}` }, `Item ${i}`));
  return renderToString(h('main', null, h('h1', null, title), h('ul', null, Array.from({ length: rows }, row))));
}

module.exports = {
  render,
  /** Each pool has its own way to say so. */
  moveBackByPiscina: (bytes) => require('piscina').move(bytes),
  moveBackByTinypool: async (bytes) => (await import('tinypool')).Tinypool.move(bytes),
  moveBackByWorkerpool: (bytes) => new (require('workerpool').Transfer)(bytes, [bytes.buffer]),
  double: (n) => 2 * n,
  burn,
  loopFor,
  deriveKey: (rounds) => require('node:crypto').pbkdf2Sync('password', 'salt', rounds, 32, 'sha256').length,
  nap: (ms) => require('node:timers/promises').setTimeout(ms, ms),
  readAndBurn: async (units) =>
    (await require('node:fs/promises').readFile(__filename)).length > 0 ? burn(units) : -1,
  loopAfterAwait: async (ms) => (await new Promise(setImmediate), loopFor(ms)),
  echoAfterAwait: async (value) => (await new Promise(setImmediate), value),
  add: ([a, b]) => a + b,
  echo: (value) => value,
  serialFib,
  parseWithAcorn: (file) =>
    require('acorn').parse(readFileSync(file, 'utf8'), { ecmaVersion: 'latest', sourceType: 'module' }),
  parseWithBabel: (file) => require('@babel/parser').parse(readFileSync(file, 'utf8')),
  parseMarkdown: (file) => (markdown ??= require('markdown-it')()).parse(readFileSync(file, 'utf8'), {}),
  minify: (file) => require('terser').minify_sync(readFileSync(file, 'utf8'), { module: true }).code,
};
