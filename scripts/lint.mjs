// Checks all code with the formatters, the linters and tsc. With --fix it formats instead.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { configure } from './cmake.mjs';
import { llvm, outputOf, root, run } from './shell.mjs';

const cppFiles = ['native', 'test', 'examples', 'scripts'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.(h|c|cc)$/.test(name))
    .map((name) => join(folder, name)),
);

async function tidy() {
  const nodeInclude = join(dirname(process.execPath), '..', 'include', 'node');
  const folder = configure('lint', { CMAKE_JS_INC: nodeInclude });
  const program = llvm('clang-tidy');
  const tbbInclude = outputOf('tbb.mjs', 'include');
  const left = cppFiles.filter((file) => !file.endsWith('.h'));
  const work = async () => {
    while (left.length > 0) {
      const file = left.pop();
      // Fixtures, the fallback and the benchmark's peer are in no CMake target.
      const alone = [
        '--',
        '-Inative/include',
        '-isystem',
        tbbInclude,
        '-isystem',
        nodeInclude,
        ...(file.endsWith('.c') ? [] : ['-std=c++20']),
      ];
      const args = [
        '--quiet',
        file,
        ...(/^(test\/)?native\/(?!fallback)/.test(file) ? ['-p', folder, '--extra-arg=-Wthread-safety'] : alone),
      ];
      await promisify(execFile)(program, args, { cwd: root }).catch((error) => {
        console.error(error.stdout || error.message);
        process.exitCode = 1;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

if (process.argv.includes('--fix')) {
  run('prettier', ['--log-level=warn', '--write', '.']);
  run(llvm('clang-format'), ['-i', ...cppFiles]);
} else {
  run('prettier', ['--log-level=warn', '--check', '.']);
  run(llvm('clang-format'), ['--dry-run', '--Werror', ...cppFiles]);
  run('tsc', ['--noEmit']);
  run('tsc', ['--project', 'examples']);
  run('tsc', ['--project', 'test/install']);
  run('eslint', ['--max-warnings=0', '.']);
  run(process.execPath, ['scripts/reference.mjs', '--check']);
  await tidy();
}
