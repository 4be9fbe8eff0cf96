// Checks the tarball with publint and attw, and the workflow and .ci/run with actionlint and ShellCheck.
import { join } from 'node:path';
import { condaInstall } from './conda.mjs';
import { dependency } from './dependency.mjs';
import { capture, outputOf, run } from './shell.mjs';

/** The system's, or conda-forge's. Mirrors of that often have only x86-64, so on Linux arm64 qemu runs that build. */
function actionlint() {
  if (capture('actionlint', ['-version'])) return ['actionlint'];
  const isEmulated = process.platform === 'linux' && process.arch === 'arm64';
  const prefix = dependency('actionlint', (folder) =>
    condaInstall(folder, ['actionlint=1.7'], ['--no-deps', ...(isEmulated ? ['--platform=linux-64'] : [])]),
  );
  const program = join(prefix, 'bin', 'actionlint');
  return isEmulated ? ['qemu-x86_64', '-L', '/usr/x86_64-linux-gnu', program] : [program];
}

const tarball = outputOf('pack.mjs');
run('publint', ['--strict', tarball]);
run('attw', [tarball]);
run('shellcheck', ['.ci/run']);
const [program, ...args] = actionlint();
run(program, args);
