module.exports = {
  testMatch: ['<rootDir>/test/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build', '<rootDir>/test/projects/'],
  // The tests use the built package as it is.
  transform: {},
  // Many suites mostly wait, and jest would leave one core unused.
  maxWorkers: '100%',
  // Only the way out of a hang.
  testTimeout: 320_000,
};
