// Finds oneTBB, downloading it if need be. `node scripts/tbb.mjs include|lib` prints that folder,
// relative to the project's root: make cannot cope with spaces in the path above it.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasApt, unpackPackages } from './debian.mjs';
import { root } from './shell.mjs';

const downloaded = join(root, 'build', 'deps', 'tbb-packages');
const links = join('build', 'deps', 'tbb');
const library = process.platform === 'darwin' ? 'libtbb.dylib' : 'libtbb.so';

function findUnder(prefix) {
  const include = join(prefix, 'include');
  if (!existsSync(join(include, 'oneapi', 'tbb', 'task_arena.h'))) return undefined;
  const multiarch = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
  const candidates = [join('lib', multiarch), 'lib64', 'lib'].map((lib) => join(prefix, lib, library));
  const found = candidates.find(existsSync);
  return found && { include, lib: dirname(found) };
}

function locate() {
  const prefixes = [process.env.TBBROOT, '/usr/local', '/usr', '/opt/homebrew', join(downloaded, 'usr')];
  const installed = prefixes.filter(Boolean).map(findUnder).find(Boolean);
  if (installed) return installed;
  if (hasApt()) {
    unpackPackages(['libtbb-dev', 'libtbb12', 'libtbbbind-2-5', 'libhwloc15'], downloaded);
    return findUnder(join(downloaded, 'usr'));
  }
  const command = [
    ['/etc/fedora-release', 'sudo dnf install tbb-devel'],
    ['/etc/redhat-release', 'sudo dnf install tbb-devel'],
    ['/etc/arch-release', 'sudo pacman -S onetbb'],
    ['/etc/zypp', 'sudo zypper install tbb-devel'],
  ].find(([marker]) => existsSync(marker));
  console.error(
    `green-arena needs oneTBB 2021.8 or later. Run:\n\n  ${command?.[1] ?? 'brew install tbb'}\n\n` +
      'or set TBBROOT to the folder it is installed in.',
  );
  process.exit(1);
}

// Only oneTBB's own files are linked, so that the rest of a system folder is not searched first.
if (!existsSync(join(root, links, 'lib', library))) {
  const { include, lib } = locate();
  rmSync(join(root, links), { recursive: true, force: true });
  for (const [folder, from, names] of [
    ['include', include, ['oneapi']],
    ['lib', lib, readdirSync(lib).filter((name) => /^lib(tbb|hwloc)/.test(name))],
  ]) {
    mkdirSync(join(root, links, folder), { recursive: true });
    for (const name of names) symlinkSync(join(from, name), join(root, links, folder, name));
  }
}
console.log(join(links, process.argv[2]));
