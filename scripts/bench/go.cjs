const { execFileSync } = require('node:child_process');
const { join } = require('node:path');

/** Builds and runs a program of go/, and returns the figure that it prints. */
exports.runGo = (name, threads, ...args) => {
  const program = join(__dirname, '..', '..', 'build', 'bench', name);
  try {
    execFileSync('go', ['build', '-o', program, join(__dirname, 'go', `${name}.go`)]);
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    throw new Error('This row needs Go: apt-get install golang-go, or brew install go', { cause: error });
  }
  return Number(execFileSync(program, args, { env: { GOMAXPROCS: String(threads) }, encoding: 'utf8' }));
};
