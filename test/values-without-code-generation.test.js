const { runNode } = require('./support/programs');

test('the suites of values pass where Node may not make code from strings', async () => {
  const suites = ['test/values.test.js', 'test/copyable.test.js', 'test/platform-objects.test.js'];
  // Sizes and memory are tested in processes of their own, which would not have the flag.
  const jest = [
    require.resolve('jest/bin/jest'),
    '--runInBand',
    '--json',
    `--setupFiles=${require.resolve('./support/no-code-generation')}`,
    '--testNamePattern=^(?!sizes|.*no lasting memory)',
    ...suites,
  ];
  const { stdout } = await runNode(['--disallow-code-generation-from-strings', ...jest]);
  const { testResults, numPassedTestSuites } = JSON.parse(stdout);
  expect([testResults.map(({ message }) => message).join(''), numPassedTestSuites]).toEqual(['', suites.length]);
});
