// Builds and runs the core's tests: test-native.mjs [variant…] [doctest's options…]
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { configure } from './cmake.mjs';
import { DEBIAN, unpackTbb } from './debian.mjs';
import { llvm, run } from './shell.mjs';

/** Only the way out of a hang. */
const TIMEOUT_MS = 10 * 60_000;

const VARIANTS = {
  thread: () => ({ title: 'with ThreadSanitizer', variables: { SANITIZE: 'thread' } }),
  address: () => ({ title: 'with AddressSanitizer and UBSan', variables: { SANITIZE: 'address,undefined' } }),
  plain: () => ({ title: 'without sanitizers', variables: { CMAKE_CXX_FLAGS: '-O1' } }),
  portable: () => ({
    title: 'as for macOS: clang, libc++ and none of the calls that only Linux has',
    variables: { CXX: llvm('clang++'), CMAKE_CXX_FLAGS: '-O1 -stdlib=libc++ -DGA_PORTABLE' },
  }),
  cross() {
    const arch = process.arch === 'arm64' ? 'x64' : 'arm64';
    const { cpu, triplet } = DEBIAN[arch];
    return {
      title: `for ${cpu}, under qemu-user`,
      tbb: unpackTbb(arch),
      variables: { CMAKE_SYSTEM_NAME: 'Linux', CXX: `${triplet}-g++`, CMAKE_CXX_FLAGS: '-O1' },
      emulator: [`qemu-${cpu}`, '-L', `/usr/${triplet}`],
    };
  },
};

const args = process.argv.slice(2);
const named = args.filter((arg) => Object.hasOwn(VARIANTS, arg));
const options = args.filter((arg) => !named.includes(arg));
const chosenTbb = process.env.TBBROOT ?? '';

for (const name of named.length > 0 ? named : ['thread', 'address']) {
  const { title, variables, tbb, emulator = [] } = VARIANTS[name]();
  console.log(`The core's tests ${title}`);
  process.env.TBBROOT = chosenTbb || (tbb ?? '');
  const folder = configure(name, variables);
  run('cmake', ['--build', folder, '--parallel', String(availableParallelism())], { stdio: ['ignore', 'ignore', 2] });
  const [program, ...rest] = [...emulator, join(folder, 'core_tests'), '--no-intro', ...options];
  run(program, rest, { stdio: 'inherit', timeout: TIMEOUT_MS });
}
