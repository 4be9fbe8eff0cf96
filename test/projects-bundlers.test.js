const { rmSync } = require('node:fs');
const { join } = require('node:path');
const { printed } = require('./support/programs');
const { asCommonJs, withProject } = require('./support/projects');

/** Bundles the application, and runs it as it is deployed: without its sources. */
const bundleAndRun = (edits, bundler, format, ...more) =>
  withProject('bundled', edits, async (project) => {
    expect(await project.run(['bundle.cjs', bundler, format, ...more])).toEqual(printed(''));
    rmSync(join(project.folder, 'src'), { recursive: true });
    return project.run([format === 'esm' ? 'deployed/main.mjs' : 'deployed/main.cjs']);
  });

test.each([
  ['esbuild', 'esm', 'import.meta', []],
  ['esbuild', 'cjs', 'module', [asCommonJs]],
  ['webpack', 'esm', 'import.meta', []],
  ['webpack', 'cjs', 'import.meta', []],
  ['webpack', 'cjs', 'module', [asCommonJs]],
  ['webpack with chunks', 'cjs', 'import.meta', []],
])(
  'an application that %s has minified into %s runs tasks that are declared with %s',
  async (bundler, format, _, edits) => {
    expect(await bundleAndRun(edits, bundler, format)).toEqual(printed('54 1 2 beside\n5\nshapes.ts:11\n'));
  },
);

test.each([
  ['esbuild', 'esm'],
  ['esbuild', 'cjs'],
  ['webpack', 'esm'],
  ['webpack', 'cjs'],
])('if %s has bundled green-arena into %s, the error says what to mark external', async (bundler, format) => {
  for (const first of ['import', 'require']) {
    const edit = (text, path) => (path === 'src/main.ts' && first === 'require' ? "import './square.cjs';" : text);
    const { code, stderr } = await bundleAndRun([edit], bundler, format, 'inline');
    expect(stderr).toMatch(/^Error: green-arena has been bundled into .*Mark "green-arena" as external/m);
    expect(code).toBe(1);
  }
});

test('if the bundler has emptied import.meta, the error says so', async () => {
  const { code, stderr } = await bundleAndRun([], 'esbuild', 'cjs');
  expect(stderr).toMatch(/^TypeError: The first argument of (task|copyable)\(\).*emptied `import.meta`.*--format=esm/m);
  expect(code).toBe(1);
});
