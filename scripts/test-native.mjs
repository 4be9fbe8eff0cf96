// Runs the core's tests under each sanitizer: test-native.mjs [thread|address] [doctest's options…]
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { configure } from './cmake.mjs';
import { run } from './shell.mjs';

const SANITIZERS = { thread: 'thread', address: 'address,undefined' };
/** Only the way out of a hang. */
const TIMEOUT_MS = 10 * 60_000;

const args = process.argv.slice(2);
for (const name of Object.hasOwn(SANITIZERS, args[0]) ? [args.shift()] : Object.keys(SANITIZERS)) {
  console.log(`The core's tests with -fsanitize=${SANITIZERS[name]}`);
  const folder = configure(name, { SANITIZE: SANITIZERS[name] });
  run('cmake', ['--build', folder, '--parallel', String(availableParallelism())], { stdio: ['ignore', 'ignore', 2] });
  run(join(folder, 'core_tests'), ['--no-intro', ...args], { stdio: 'inherit', timeout: TIMEOUT_MS });
}
