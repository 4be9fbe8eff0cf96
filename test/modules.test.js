const { printed, runProject } = require('./support/programs');

const ESM = "import { importTask, isMain, spawn, task, wait } from 'green-arena';\n";
const CJS = "const { importTask, isMain, spawn, task, wait } = require('green-arena');\n";
const TSX = ['--import', 'tsx'];

/** Runs `main` as an ES module, beside `files`. */
const runMain = (main, files) => runProject({ 'main.mjs': ESM + main, ...files }, ['main.mjs']);

test('import and require give one and the same instance', async () => {
  const main = `
    import * as imported from 'green-arena';
    import { createRequire } from 'node:module';
    const required = createRequire(import.meta.url)('green-arena');
    console.log(Object.keys(required).length > 10 && Object.keys(required).every((name) => imported[name] === required[name]));`;
  expect(await runMain(main)).toEqual(printed('true\n'));
});

test("a later lane starts from the owner's compiled code of the library", async () => {
  const main = `
    import { createRequire } from 'node:module';
    import { shutdown } from 'green-arena';
    const require = createRequire(import.meta.url);
    const wasRejected = task(import.meta, () => require.cache[require.resolve('green-arena')].script.cachedDataRejected);
    if (isMain()) {
      await spawn(wasRejected);
      await shutdown();
      console.log(await spawn(wasRejected));
    }`;
  expect(await runMain(main)).toEqual(printed('false\n'));
});

describe.each([
  ['an ES module', 'mjs', 'module', ESM, 'import.meta', []],
  ['CommonJS', 'cjs', 'commonjs', CJS, 'module', []],
  ['TypeScript as an ES module', 'ts', 'module', ESM, 'import.meta', TSX],
  ['TypeScript as CommonJS', 'ts', 'commonjs', ESM, 'module', TSX],
])('tasks in %s', (_, extension, type, header, self, options) => {
  const typed = extension === 'ts' ? ': number' : '';
  const source = `${header}
    const base = ${extension === 'ts' ? '(() => { enum Base { Two = 2 } return Base.Two; })()' : '2'};
    const fib = task(${self}, (n${typed})${typed} => (n < base ? n : wait(spawn(fib, n - 1)) + fib.fn(n - 2)));
    const broken = task(${self}, () => { throw new Error('here'); });
    if (isMain()) {
      console.log(wait(spawn(fib, 15)));
      spawn(broken).catch((error) => console.log(/main\\.\\w+:(\\d+)/.exec(error.stack)[1]));
    }`;
  const run = (text) =>
    runProject({ 'package.json': JSON.stringify({ type }), [`main.${extension}`]: text }, [
      ...options,
      `main.${extension}`,
    ]);

  test('run, and their stack traces give the line', async () => {
    expect(await run(source)).toEqual(printed('610\n5\n'));
  });

  test('run from a file with a BOM and CRLF', async () => {
    expect(await run(`\ufeff${source.replaceAll('\n', '\r\n')}`)).toEqual(printed('610\n5\n'));
  });
});

test('importTask finds exports of every kind, and only lanes load them', async () => {
  const main = `
    const run = (specifier, name, ...args) => wait(spawn(importTask(import.meta, specifier, name), ...args));
    console.log(run('./a.mjs'), run('./a.mjs', 'named'), run('./b.cjs'), run('./c.cjs', 'computed'), run('./d.mts', 'typed', 2));
    console.log(run('dual'), run('node:path', 'basename', '/x/y'), globalThis.loaded);
    await import('./from.cjs');`;
  const files = {
    'a.mjs': "globalThis.loaded = await 1; export default () => 'a'; export const named = async () => 'named';",
    'b.cjs': "module.exports = () => 'b';",
    'c.cjs': "exports['comp' + 'uted'] = () => 'c';",
    'd.mts': 'export const typed = (n: number): number => 2 * n;',
    'from.cjs': `${CJS}console.log(wait([spawn(importTask(module, 'dual')), spawn(importTask(module, './a.mjs'))]).join());`,
    'node_modules/dual/package.json': JSON.stringify({ exports: { import: './i.mjs', require: './r.cjs' } }),
    'node_modules/dual/i.mjs': "export default () => 'imported';",
    'node_modules/dual/r.cjs': "module.exports = () => 'required';",
  };
  expect(await runMain(main, files)).toEqual(printed('a named b c 4\nimported y undefined\nrequired,a\n'));
});

test('a module that fails to load gives its own error, and costs only its tasks', async () => {
  const main = `
    for (const [specifier, name] of [['./throws.mjs'], ['./throws.mjs'], ['./syntax.cjs'], ['./missing.mjs'], ['./fine.mjs', 'typo'], ['./fine.mjs', 'fine']]) {
      console.log(await spawn(importTask(import.meta, specifier, name)).catch((error) => error.name + ' ' + error.code));
    }`;
  const files = {
    'throws.mjs': "throw Object.assign(new RangeError(), { code: 'OWN' });",
    'syntax.cjs': 'let let;',
    'fine.mjs': "export const fine = () => 'fine';",
  };
  expect(await runMain(main, files)).toEqual(
    printed(
      'RangeError OWN\nRangeError OWN\nSyntaxError undefined\nError ERR_MODULE_NOT_FOUND\nTypeError ERR_TASK_NOT_FOUND\nfine\n',
    ),
  );
});

test('an entry file that never asks isMain throws before a lane runs it again', async () => {
  const { code, stdout, stderr } = await runMain("console.log('start-up'); await spawn(task(import.meta, () => 1));");
  expect([code, stdout]).toEqual([1, 'start-up\n']);
  expect(stderr).toContain('if (isMain())');
});

test.each([
  ['another function', 'const t = task(import.meta, isMain() ? () => 1 : () => 2);', 'ERR_TASK_NOT_FOUND'],
  [
    'another call',
    'const t = isMain() ? task(import.meta, () => 1) : task(import.meta, () => 2);',
    'ERR_TASK_NOT_FOUND',
  ],
  [
    'a shorter loop',
    'const [t] = (isMain() ? [1, 2] : [2]).map((n) => task(import.meta, () => n));',
    'ERR_TASK_NOT_FOUND',
  ],
  ['nothing', 'const t = isMain() && task(import.meta, () => 1);', 'ERR_TASK_NOT_FOUND'],
  ['the same loop', 'const [, t] = [2, 1].map((n) => task(import.meta, () => n));', '1'],
  [
    'one task fewer',
    'const make = (n) => task(import.meta, () => n);\nif (isMain()) make(3);\nconst t = make(1);\nmake(2);',
    '1',
  ],
])('a module that declares %s on a lane never runs the wrong function', async (_, declarations, output) => {
  const main = `${declarations}\nif (isMain()) console.log(await spawn(t).catch((error) => error.code));`;
  expect(await runMain(main)).toEqual(printed(`${output}\n`));
});
