module.exports = {
  testMatch: ['<rootDir>/test/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build'],
  // The tests use the built package as it is.
  transform: {},
  // Only the way out of a hang.
  testTimeout: 120_000,
};
