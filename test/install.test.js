const { cpSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const fixture = require('./install/installed');
const { packedTarball } = require('./support/packed');
const { root, runNode } = require('./support/programs');

const { PLATFORM, installed, isLinux, prebuild, project, run } = fixture;
const testOnLinux = isLinux ? test : test.skip;

beforeAll(() => fixture.install(packedTarball(), '--ignore-scripts'));

describe('the tarball, installed without scripts', fixture.testInstalledPackage);

describe("beside an addon that has the system's oneTBB", () => {
  let limitAlone;
  beforeAll(() => {
    const [include, lib] = ['include', 'lib'].map((kind) =>
      join(root, run(process.execPath, ['scripts/tbb.mjs', kind], root).trimEnd()),
    );
    run('c++', [
      ...['-std=c++20', '-shared', '-fPIC', join(__dirname, 'install', 'other_addon.cc'), '-o', 'other.node'],
      ...['-I', include, '-I', join(dirname(process.execPath), '..', 'include', 'node')],
      ...['-L', lib, '-ltbb', '-Xlinker', '-rpath', '-Xlinker', lib],
      ...(isLinux ? [] : ['-undefined', 'dynamic_lookup']),
    ]);
    limitAlone = Number(run(process.execPath, ['-p', "require('./other.node').activeLimit()"]));
  });

  test.each(['other', 'green-arena'])("neither changes the other's limit when %s comes first", async (first) => {
    const { code, stdout, stderr } = await runNode(['neighbours.js', first], project);
    expect([code, stderr]).toEqual([0, '']);
    expect(JSON.parse(stdout)).toEqual({ limitOfOther: limitAlone, met: 4, limited: 1, sum: 500500 });
  });
});

describe('the load error', () => {
  const prebuilds = dirname(prebuild);
  const backup = join(fixture.scratch, 'prebuilds');
  beforeAll(() => cpSync(prebuilds, backup, { recursive: true }));
  afterEach(() => {
    rmSync(prebuilds, { recursive: true, force: true });
    cpSync(backup, prebuilds, { recursive: true });
  });

  /** Loads the package after `prelude`, and returns the message. */
  function failure(prelude = '') {
    const program = `${prelude}; try { require('green-arena') } catch (e) { console.log(e.code); console.log(e.message) }`;
    const [code, ...lines] = run(process.execPath, ['-e', program]).trimEnd().split('\n');
    expect(code).toBe('ERR_ADDON_LOAD');
    return lines.join('\n');
  }
  const pretend = (key, value) => `Object.defineProperty(process, '${key}', { value: '${value}' })`;
  const fileOf = (pattern) =>
    join(
      prebuild,
      readdirSync(prebuild).find((name) => pattern.test(name)),
    );

  test.each([
    ['platform', 'win32', /on win32-\w+\.\n.*Use WSL 2/],
    ['platform', 'freebsd', /on freebsd-\w+\.\n.*only on Linux and macOS/],
    ['arch', 's390x', /-s390x.*\n.*x64 or arm64/],
  ])('names the %s %s', (key, value, expected) => {
    expect(failure(pretend(key, value))).toMatch(expected);
  });

  testOnLinux('names musl, and a system that will do', () => {
    const musl = "process.env.LIBC = 'musl'; process.report.getReport = () => ({ header: {} })";
    expect(failure(musl)).toMatch(/with musl\.\n.*node:slim/);
  });

  testOnLinux('names the glibc that is too old, and the one that was asked for', () => {
    const addon = fileOf(/\.node$/);
    writeFileSync(addon, readFileSync(addon, 'latin1').replace(/GLIBC_2\.\d\d\0/g, 'GLIBC_9.99\0'), 'latin1');
    const message = failure();
    expect(message).toContain(`with glibc ${process.report.getReport().header.glibcVersionRuntime}.`);
    expect(message).toMatch(/GLIBC_9\.99' not found.*\n.*newer system.*git URL/);
  });

  test('lists the binaries of a copy that was made for another platform', () => {
    for (const name of readdirSync(prebuilds)) {
      if (name !== PLATFORM) rmSync(join(prebuilds, name), { recursive: true });
    }
    renameSync(prebuild, join(prebuilds, 'sunos-x64'));
    expect(failure()).toMatch(new RegExp(`on ${PLATFORM}.*\n.*binaries for sunos-x64\\. Install it on this machine`));
  });

  test('names a bundled library that has been left behind', () => {
    rmSync(fileOf(/^libgreen_arena_tbb/));
    expect(failure()).toMatch(/libgreen_arena_tbb.*Install green-arena again/s);
  });

  test('suspects a bundler when there are no binaries at all', () => {
    rmSync(prebuilds, { recursive: true });
    expect(failure()).toContain(`There is no ${join(installed, 'prebuilds')}. If a bundler`);
  });
});
