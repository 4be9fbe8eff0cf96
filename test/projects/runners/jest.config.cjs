module.exports = {
  testMatch: ['<rootDir>/test/*.{test,jest}.ts'],
  moduleNameMapper: { '^(?:@lib|only-the-runner-knows)/(.*)$': '<rootDir>/src/lib/$1' },
  extensionsToTreatAsEsm: process.execArgv.includes('--experimental-vm-modules') ? ['.ts'] : [],
  cacheDirectory: '<rootDir>/cache',
  collectCoverage: true,
  collectCoverageFrom: ['src/**'],
  coverageReporters: ['json-summary'],
  testTimeout: 90_000,
};
