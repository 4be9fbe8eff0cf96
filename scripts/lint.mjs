// Checks all code with the formatters, the linters and tsc. With --fix it formats instead.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { configure } from './cmake.mjs';
import { capture, root, run } from './shell.mjs';

/** Other versions format differently. */
const LLVM_VERSION = 19;
const llvm = (tool) => (capture(`${tool}-${LLVM_VERSION}`, ['--version']) ? `${tool}-${LLVM_VERSION}` : tool);

const cppFiles = ['native', 'test', 'examples', 'scripts'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.(h|c|cc)$/.test(name))
    .map((name) => join(folder, name)),
);

async function tidy() {
  const folder = configure('lint', { CMAKE_JS_INC: join(dirname(process.execPath), '..', 'include', 'node') });
  const program = llvm('clang-tidy');
  const left = cppFiles.filter((file) => !file.endsWith('.h'));
  const work = async () => {
    while (left.length > 0) {
      const file = left.pop();
      // The libraries of native tasks, and the benchmark's peer, are in no CMake target.
      const alone = [
        '--',
        '-Inative/include',
        '-isystem',
        'build/deps/tbb/include',
        ...(file.endsWith('.c') ? [] : ['-std=c++20']),
      ];
      const args = [
        '--quiet',
        file,
        ...(/^(test\/)?native\//.test(file) ? ['-p', folder, '--extra-arg=-Wthread-safety'] : alone),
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
  run('eslint', ['--max-warnings=0', '.']);
  await tidy();
}
