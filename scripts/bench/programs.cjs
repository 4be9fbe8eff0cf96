// Builds the peers and tasks that are not JavaScript.
const { execFileSync } = require('node:child_process');
const { mkdirSync } = require('node:fs');
const { join, resolve } = require('node:path');

const root = join(__dirname, '..', '..');

/** Runs `compiler` with `-o` and the path that is returned. */
function build(name, compiler, before, after) {
  const folder = join(root, 'build', 'bench');
  mkdirSync(folder, { recursive: true });
  try {
    execFileSync(compiler, [...before, '-o', join(folder, name), ...after], { cwd: __dirname });
  } catch (error) {
    if (error.code !== 'ENOENT' || compiler !== 'go') throw error;
    throw new Error('This row needs Go: apt-get install golang-go, or brew install go', { cause: error });
  }
  return join(folder, name);
}

const figureOf = (program, argument, env) => Number(execFileSync(program, [argument], { env, encoding: 'utf8' }));

exports.runGo = (row, threads) =>
  figureOf(build('go', 'go', ['build'], ['go/green.go']), row, { GOMAXPROCS: String(threads) });

exports.runOneTbb = (threads) => {
  const [include, lib] = ['include', 'lib'].map((folder) =>
    resolve(root, execFileSync(process.execPath, ['scripts/tbb.mjs', folder], { cwd: root, encoding: 'utf8' }).trim()),
  );
  const link = ['-L', lib, '-ltbb', '-Xlinker', '-rpath', '-Xlinker', lib];
  return figureOf(
    build('onetbb', 'c++', ['-std=c++20', '-O3', '-I', include], ['native/onetbb.cc', ...link]),
    String(threads),
  );
};

exports.buildNativeTasks = (include) =>
  build('tasks.so', 'cc', ['-O2', '-shared', '-fPIC', '-I', include], ['native/tasks.c']);
