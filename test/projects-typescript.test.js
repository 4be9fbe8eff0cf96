const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { printed } = require('./support/programs');
const { asCommonJs, nodeBinary, runInProject: run, tool, withBomAndCrlf, withProject } = require('./support/projects');

const TSX = ['--import', 'tsx'];
const TS_NODE = tool('ts-node/dist/bin.js');
const TSC = tool('typescript/bin/tsc');
const PATHS = ['-r', 'tsconfig-paths/register'];

describe('enums, decorators, generics, path aliases and imports without extensions', () => {
  /** Only TypeScript's own compiler emits decorator metadata. */
  const output = (metadata) => printed(`60 ${metadata}\nLarge\n4 4\n5\ntasks.ts:17\n`);

  describe.each([
    ['ES modules', []],
    ['CommonJS', [asCommonJs]],
  ])('in %s', (_, edits) => {
    test.each([
      ['--import tsx', [...TSX, 'src/main.ts']],
      ['the tsx command', [tool('tsx/dist/cli.mjs'), 'src/main.ts']],
      ['tsx that the entry file registers', ['start/tsx.mjs']],
      ['--import tsx, after a change of folder', ['--max-old-space-size=500', ...TSX, 'start/elsewhere.mjs']],
    ])('load under %s', async (_, args) => {
      expect(await run('typescript', edits, args)).toEqual(output('none'));
    });

    test.each(['20.11', '22', '24', '26'])(
      'load under --import tsx on Node %s, with a BOM and CRLF',
      async (version) => {
        const result = await run(
          'typescript',
          [...edits, withBomAndCrlf],
          [...TSX, 'src/main.ts'],
          nodeBinary(version),
        );
        expect(result).toEqual(output('none'));
      },
    );
  });

  test.each(['20.11', '26'])("load under tsx's tsImport on Node %s", async (version) => {
    expect(await run('typescript', [], ['start/ts-import.mjs'], nodeBinary(version))).toEqual(output('none'));
  });

  test('load under tsx for a program that is given as text', async () => {
    const args = [...TSX, '--input-type=module', '-e', "await import('./src/main')"];
    expect(await run('typescript', [], args)).toEqual(output('none'));
  });

  test('load under tsx for a task that is written in JavaScript', async () => {
    expect(await run('typescript', [], [...TSX, 'start/javascript.mjs'])).toEqual(printed('60\n'));
  });

  test.each([
    ['the ts-node command', [TS_NODE, ...PATHS, 'src/main.ts']],
    ['-r ts-node/register', ['-r', 'ts-node/register', ...PATHS, 'src/main.ts']],
    ['ts-node that the entry file registers', ['start/ts-node.cjs']],
  ])('load under %s', async (_, args) => {
    expect(await run('typescript', [asCommonJs], args)).toEqual(output('Number'));
  });

  test("load from tsc's CommonJS", () =>
    withProject('typescript', [asCommonJs], async (project) => {
      expect(await project.run([TSC])).toEqual(printed(''));
      const tsconfig = join(project.folder, 'tsconfig.json');
      writeFileSync(tsconfig, readFileSync(tsconfig, 'utf8').replace('src/lib/*', 'out/lib/*'));
      expect(await project.run([...PATHS, 'out/main.js'])).toEqual(output('Number'));
    }));
});

describe('a lane compiles as the calling thread does', () => {
  const output = printed('42 same compiler\ntasks.ts:13\n');

  test.each([22, 24, 26])("with Node %i's type stripping", (version) =>
    withProject('erasable', [], async (project) => {
      expect(await project.run(['src/main.ts'], nodeBinary(version))).toEqual(output);
      expect(await project.run(['common.cts'], nodeBinary(version))).toEqual(printed('42 same compiler\n'));
    }),
  );

  test('with ts-node for ES modules', async () => {
    expect(await run('erasable', [], ['--no-warnings', '--loader', 'ts-node/esm', 'src/main.ts'])).toEqual(output);
  });

  test("not at all, for tsc's ES modules", () =>
    withProject('erasable', [], async (project) => {
      expect(await project.run([TSC])).toEqual(printed(''));
      expect(await project.run(['out/main.js'])).toEqual(output);
    }));
});

test('plain JavaScript gets no loader and no source maps, on any thread', async () => {
  expect(await run('erasable', [], ['plain.mjs'])).toEqual(printed('false false false false\n'));
});

test("a hook that lanes cannot know of is named as the failure's cause", async () => {
  const { stdout } = await run('typescript', [], ['start/own-hook.cjs']);
  expect(stdout).toMatch(/could not load .*hooked\.cjs.*Cannot find module '~paths'[^]*--import or --require/);
});
