// Configures CMakeLists.txt in a folder of build/cmake.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasApt, unpackPackages } from './debian.mjs';
import { fail, run } from './shell.mjs';

function findDoctest() {
  const installed = ['/usr/include', '/usr/local/include', '/opt/homebrew/include'].find((include) =>
    existsSync(join(include, 'doctest', 'doctest.h')),
  );
  if (installed) return installed;
  if (!hasApt()) fail("The core's tests need doctest: brew install doctest, or your system's package");
  return join(unpackPackages('doctest', ['doctest-dev']), 'include');
}

/** Returns the folder. */
export function configure(name, { CXX, DOCTEST_DIR = findDoctest(), ...variables }) {
  const folder = join('build', 'cmake', name);
  const definitions = Object.entries({ DOCTEST_DIR, ...variables }).map(([key, value]) => `-D${key}=${value}`);
  // Given as a variable, a compiler's name makes CMake drop its cache on the next run, and the other variables with it.
  const env = { ...process.env, ...(CXX && { CXX }) };
  run('cmake', ['-S', '.', '-B', folder, '--log-level=warning', ...definitions], {
    stdio: ['ignore', 'ignore', 2],
    env,
  });
  return folder;
}
