const { execFileSync } = require('node:child_process');
const { dirname, join } = require('node:path');
const { printed } = require('./support/programs');
const { installGreenArena, nodeBinary, runInProject, tool, withProject } = require('./support/projects');

const run = (...args) => runInProject('hosts', [], args);

test("it works when first loaded in a user's Workers, which may end in any way", async () => {
  expect(await run('in-workers.js')).toEqual(printed('55/0 89/0\n1 144/0\n'));
});

test('it works when first loaded in cluster workers', async () => {
  expect(await run('in-cluster.js')).toEqual(printed('55/0 89/0\n'));
});

test('two dependencies each bring a copy, and a task of one uses the other', () =>
  withProject('hosts', [], async (project) => {
    for (const name of ['adder', 'multiplier']) installGreenArena(join(project.folder, 'node_modules', name));
    const output = /^false 3 42\n6 7\nThis task was declared with another copy of green-arena than .*multiplier/;
    expect(await project.run(['two-copies.js'])).toEqual(printed(expect.stringMatching(output)));
  }));

describe('a library with a private arena', () => {
  test('serves a synchronous lint rule, and ESLint exits', async () => {
    const { stdout, ...rest } = await run(
      tool('eslint/bin/eslint.js'),
      '-c',
      'lint.config.js',
      '-f',
      'json',
      'misspelt.js',
    );
    expect(rest).toEqual({ code: 0, stderr: '' });
    expect(JSON.parse(stdout)[0].messages).toMatchObject([{ message: '"teh" is misspelt' }]);
  });

  test('changes nothing that its host can see, and holds nothing that keeps it alive', async () => {
    expect(await run('undisturbed.js')).toEqual(printed('true []\n'));
  });

  test("leaves the runtime's options to its host, which may set them once while only arenas are in use", async () => {
    expect(await run('own-runtime.js')).toEqual(printed('3\nERR_ALREADY_RUNNING true 55\n'));
  });

  test("does not answer isMain for its host's entry file", async () => {
    expect(await run('unguarded.js')).toEqual(printed('ERR_ENTRY_NOT_GUARDED\n'));
  });
});

test('an addon that cannot load on a second thread is named, and costs only its tasks', () =>
  withProject('hosts', [], async (project) => {
    const node = nodeBinary('22');
    const headers = join(dirname(node), '..', 'include', 'node');
    const linking = process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : [];
    execFileSync('c++', ['-std=c++20', '-shared', '-fPIC', '-I', headers, ...linking, 'addon.cc', '-o', 'addon.node'], {
      cwd: join(project.folder, 'node_modules', 'old-addon'),
    });
    const output =
      /^(ERR_DLOPEN_FAILED The addon of "old-addon", .*addon\.node, cannot load on a second thread.*\n){2}55\n$/;
    expect(await project.run(['old-addon.js'], node)).toEqual(printed(expect.stringMatching(output)));
  }));
