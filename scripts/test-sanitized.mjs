// Runs jest suites on an addon built with AddressSanitizer and UBSan: test-sanitized.mjs [jest's options…]
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { configure } from './cmake.mjs';
import { capture, fail, root, run } from './shell.mjs';

/** The quick ones. A lane starts several times more slowly here, and the others start hundreds. */
const DEFAULT_SUITES =
  `arena arena-options bad-input cancellation channel debug-scheduler dependencies lines maps native-preemption
  native-tasks own-lanes partial-and-locals platform-objects shared-map structure task-group trace turns values`.split(
    /\s+/,
  );
/** AddressSanitizer holds freed memory back, so tests that weigh the process would take that for a leak. */
const UNLESS_WEIGHING =
  '^(?!nothing leaks|what nothing refers to is freed|.* in under 2 KB a task|.* more than a Map can)';

/** What AddressSanitizer says of any program that switches stacks, as oneTBB does without telling it. */
const NOTICES =
  /^.*WARNING: ASan (doesn't fully support makecontext.*|is ignoring requested __asan_handle_no_return.*\n.*\n.*)$/gm;

const folder = join(root, 'build', 'sanitized');
// Where node-gyp-build looks, below the folder that GREEN_ARENA_PREBUILD names.
const addon = join(folder, 'build', 'Release', 'green_arena.node');
const shallowDlopen = join(folder, 'shallow_dlopen.so');
const reports = join(folder, 'reports');

function buildAddon() {
  const headers = join(dirname(dirname(process.execPath)), 'include', 'node');
  if (!existsSync(headers)) fail(`Node's headers are not in ${headers}. Use a Node that comes with them.`);
  const variables = { CXX: 'g++', SANITIZE: 'address,undefined', CMAKE_JS_INC: headers, DOCTEST_DIR: '' };
  const built = configure('addon-address', variables);
  run('cmake', ['--build', built, '--parallel', String(availableParallelism())], { stdio: ['ignore', 'ignore', 2] });
  rmSync(folder, { recursive: true, force: true });
  for (const each of [dirname(addon), reports]) mkdirSync(each, { recursive: true });
  copyFileSync(join(root, built, 'green_arena.node'), addon);
  run('gcc', ['-D_GNU_SOURCE', '-shared', '-fPIC', 'test/libraries/shallow_dlopen.c', '-o', shallowDlopen, '-ldl']);
}

if (process.platform !== 'linux') fail('This needs Linux. `npm run test:native` runs the core under the sanitizers.');
// With this set, the build leaves the ordinary addon alone.
run(process.execPath, ['scripts/build.mjs'], { env: { ...process.env, PREBUILDS_ONLY: '1' } });
buildAddon();

// Reports go to files, since a test may expect its child process to fail, or not look at its output.
const logging = `log_path='${join(reports, 'report')}'`;
const env = {
  ...process.env,
  PREBUILDS_ONLY: '',
  GREEN_ARENA_PREBUILD: folder,
  // Node is not instrumented, and the runtime has to come before every library that allocates.
  LD_PRELOAD: `${shallowDlopen}:${capture('g++', ['-print-file-name=libasan.so']).trimEnd()}`,
  // The leak check cannot see pointers in V8's heap, and would also judge Node and the compilers that tests run.
  ASAN_OPTIONS: `${logging}:detect_leaks=0:verify_asan_link_order=0`,
  // Beside AddressSanitizer, GCC's UBSan writes only its summary to the file.
  UBSAN_OPTIONS: `${logging}:print_summary=1:print_stacktrace=1`,
};
const options = process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_SUITES.map((name) => `test/${name}.test.js`);
const choosesTests = options.some((option) => /^(-t|--testNamePattern)/.test(option));
const jest = ['node_modules/jest/bin/jest.js', ...options, '--setupFilesAfterEnv=./test/support/sanitized.js'];
if (!choosesTests) jest.push(`--testNamePattern=${UNLESS_WEIGHING}`);
const { status } = spawnSync(process.execPath, jest, { cwd: root, env, stdio: ['ignore', 2, 2] });

const written = readdirSync(reports)
  .map((name) => readFileSync(join(reports, name), 'utf8').replace(NOTICES, ''))
  .filter((text) => text.trim());
if (written.length > 0) fail(`${written.join('\n')}\nProcesses with a sanitizer's report: ${written.length}`);
process.exit(status ?? 1);
