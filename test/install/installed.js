const { execFileSync } = require('node:child_process');
const { cpSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, dirname, join } = require('node:path');
const { runNode } = require('../support/programs');

const PLATFORM = `${process.platform}-${process.arch}`;
const isLinux = process.platform === 'linux';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'green arena é-')));
afterAll(() => rmSync(scratch, { recursive: true }));

const project = join(scratch, 'project');
const installed = join(project, 'node_modules', 'green-arena');
const prebuild = join(installed, 'prebuilds', PLATFORM);

// What npm tells the test's own script is not meant for another project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config)|npm_config_local_prefix|PREBUILDS_ONLY)/.test(name),
  ),
);
const run = (program, args, cwd = project) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

/** Installs `source` in a copy of the project, outside the checkout, and compiles the project's native task. */
function install(source, ...options) {
  cpSync(join(__dirname, 'project'), project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{}');
  run('npm', ['install', '--prefer-offline', '--no-audit', ...options, source]);
  run('cc', ['-shared', '-fPIC', '-I', join(installed, 'native', 'include'), 'square.c', '-o', 'square.so']);
}

/** The tests that every way to install has to pass. */
function testInstalledPackage() {
  test.each([
    ['import', 'imported.mts'],
    ['require', 'required.ts'],
  ])('%s runs TypeScript and native tasks, on the oneTBB inside the package', async (_, program) => {
    const { code, stdout, stderr } = await runNode(['--import', 'tsx', program], project);
    expect([code, stderr]).toEqual([0, '']);
    const { results, numaNodes, sharedObjects } = JSON.parse(stdout);
    expect(results).toEqual(['green from a lane', 'arena from a lane', 9, 16]);
    const loaded = sharedObjects.filter((path) => /tbb|green_arena_hwloc|green.arena.*\.node/.test(basename(path)));
    expect(loaded.map(dirname)).toEqual(Array(isLinux ? 4 : 2).fill(prebuild));
    // Only tbbbind and hwloc can tell.
    expect(numaNodes.length > 0).toBe(isLinux);
  });

  test('the licences of the bundled libraries come along', () => {
    const licence = (name) => readFileSync(join(prebuild, `LICENSE-${name}.txt`), 'utf8');
    expect(licence('oneTBB')).toContain('TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION');
    if (isLinux) expect(licence('hwloc')).toContain('Redistribution and use in source and binary forms');
  });

  test('npm finds nothing to build or to run', () => {
    expect(readdirSync(installed).sort()).toEqual([
      'LICENSE',
      'README.md',
      'dist',
      'native',
      'package.json',
      'prebuilds',
    ]);
    const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
    expect(packages['node_modules/green-arena']).not.toHaveProperty('hasInstallScript');
  });
}

module.exports = { PLATFORM, install, installed, isLinux, prebuild, project, run, scratch, testInstalledPackage };
