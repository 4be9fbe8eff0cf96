// Configures CMakeLists.txt in a folder of build/cmake.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasApt, unpackPackages } from './debian.mjs';
import { root, run } from './shell.mjs';

function findDoctest() {
  const downloaded = join(root, 'build', 'deps', 'doctest');
  const found = ['/usr', '/usr/local', '/opt/homebrew', join(downloaded, 'usr')]
    .map((prefix) => join(prefix, 'include'))
    .find((include) => existsSync(join(include, 'doctest', 'doctest.h')));
  if (found) return found;
  if (!hasApt()) throw new Error("The core's tests need doctest: brew install doctest, or your system's package");
  unpackPackages(['doctest-dev'], downloaded);
  return findDoctest();
}

/** Returns the folder. */
export function configure(name, variables) {
  const folder = join('build', 'cmake', name);
  const definitions = Object.entries({ DOCTEST_DIR: findDoctest(), ...variables }).map(
    ([key, value]) => `-D${key}=${value}`,
  );
  run('cmake', ['-S', '.', '-B', folder, '--log-level=warning', ...definitions], { stdio: ['ignore', 'ignore', 2] });
  return folder;
}
