const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { asCommonJs, nodeBinary, tool, withBomAndCrlf, withProject } = require('./support/projects');

const JEST = tool('jest/bin/jest.js');
const VITEST = tool('vitest/vitest.mjs');
/** In the test files that jest and vitest share. Each also has one on mocks. */
const TESTS = 23;

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const transform = (transformer) => `--transform=${JSON.stringify({ '\\.ts$': transformer })}`;

/** Both runners write the same report. A runner that does not exit by itself fails here, too. */
async function expectToPass(project, args, count, node) {
  const { code, stdout, stderr } = await project.run([...args, '--outputFile=report.json'], node);
  const report = readJson(project.folder, 'report.json');
  const failures = report.testResults.flatMap((file) => [
    ...(file.status === 'passed' ? [] : [`${file.name} ${file.message}`]),
    ...file.assertionResults.flatMap((result) => result.failureMessages),
  ]);
  expect({ code, failures, passed: report.numPassedTests }).toEqual({ code: 0, failures: [], passed: count });
  expect(stdout + stderr).not.toMatch(
    /open handle|did not exit|failed to exit|torn down|timed out|unhandled|deprecat/i,
  );
}

function expectCoverage({ folder }, file) {
  expect(readJson(folder, 'coverage', 'coverage-summary.json')[join(folder, file)].lines.covered).toBeGreaterThan(0);
}

describe('under jest, with coverage, tasks run', () => {
  test.each([
    ['with ts-jest, and leave no open handle', [asCommonJs], [JEST, transform('ts-jest'), '--detectOpenHandles']],
    ['with @swc/jest, in workers', [asCommonJs, withBomAndCrlf], [JEST, transform('@swc/jest'), '--maxWorkers=2']],
  ])('%s', (_, edits, args) =>
    withProject('runners', edits, async (project) => {
      await expectToPass(project, [...args, '--json'], TESTS + 3);
      expectCoverage(project, 'src/tasks.ts');
    }),
  );

  test('from ES modules', () =>
    withProject('runners', [], async (project) => {
      const options = [transform('@swc/jest'), '--json', '--runInBand'];
      await expectToPass(
        project,
        ['--experimental-vm-modules', JEST, 'tasks.test', 'alias', 'mistakes', ...options],
        6,
      );
    }));

  test('from JavaScript that only the transformer makes into CommonJS', () =>
    withProject('runners', [], async (project) => {
      const options = [
        '--testMatch=**/javascript/*.compiled.js',
        `--transform=${JSON.stringify({ 'javascript/': '@swc/jest' })}`,
      ];
      await expectToPass(project, [JEST, ...options, '--coverage=false', '--json'], 1);
    }));

  test('from JavaScript', () =>
    withProject('runners', [], async (project) => {
      const files = ['--testMatch=**/javascript/*.test.js', '--collectCoverageFrom=javascript/**'];
      await expectToPass(project, [JEST, ...files, '--json'], 1);
      expectCoverage(project, 'javascript/tasks.js');
    }));
});

test('under jest, test files that are over are freed', () =>
  withProject('runners', [], async (project) => {
    const files = [1, 2, 3, 4, 5].map((n) => join(project.folder, 'many', `${n}.test.cjs`));
    for (const file of files) writeFileSync(file, "require('./check.cjs');");
    const options = ['--testMatch=**/many/*.test.cjs', '--coverage=false', '--runInBand', '--json'];
    await expectToPass(project, ['--expose-gc', JEST, ...options], files.length);
  }));

describe('under vitest, with coverage, tasks run', () => {
  /** Lanes then load through `import`. */
  const withoutMetadata = (text) => text.replace('"emitDecoratorMetadata": true,', '');
  const VITEST_RUN = [VITEST, 'run', '--reporter=json', '--maxWorkers=2'];

  test('in threads', () =>
    withProject('runners', [withoutMetadata], async (project) => {
      await expectToPass(project, [...VITEST_RUN, '--pool=threads', '--exclude=**/decorators*'], TESTS + 1);
      expectCoverage(project, 'src/tasks.ts');
    }));

  test('in forks', () =>
    withProject('runners', [withBomAndCrlf], async (project) => {
      await expectToPass(project, [...VITEST_RUN, '--pool=forks'], TESTS + 2);
      expectCoverage(project, 'src/tasks.ts');
    }));

  test('in sandboxes, on Node 26', () =>
    withProject('runners', [withoutMetadata], async (project) => {
      const args = [...VITEST_RUN, '--pool=vmThreads', 'tasks.test', 'values', 'alias'];
      await expectToPass(project, args, 20, nodeBinary('26'));
    }));

  test.each([
    ['module', asCommonJs],
    ['import.meta', (text) => text.replace('"type": "module"', '"name": "untyped"')],
  ])('from a CommonJS package, declared with %s', (_, edit) =>
    withProject('runners', [withoutMetadata, edit], async (project) => {
      await expectToPass(project, [...VITEST_RUN, 'tasks.test', 'mistakes', 'alias', 'mocks'], 8);
    }),
  );
});

test.each([
  ['this Node', () => process.execPath],
  ['Node 24', () => nodeBinary('24')],
])('under node:test on %s, with coverage, tasks run', (_, node) =>
  withProject('runners', [], async (project) => {
    const options = ['--import', 'tsx', '--test', '--experimental-test-coverage', '--test-reporter=tap'];
    const { code, stdout } = await project.run([...options, 'node/first.test.ts', 'node/second.test.ts'], node());
    expect(stdout).toMatch(/^# pass 4\n# fail 0\n# cancelled 0\n[^]*^# .*tasks\.ts +\| +[1-9]/m);
    expect(code).toBe(0);
  }),
);
