// Finds oneTBB, downloading it if need be. `node scripts/tbb.mjs include|lib` prints that folder,
// relative to the project's root: make cannot cope with spaces in the path above it.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DEBIAN, hasApt, unpackTbb } from './debian.mjs';
import { fail, root } from './shell.mjs';

const chosen = process.env.TBBROOT && resolve(process.env.TBBROOT);
// Each choice has a folder of its own, so that make sees a change of oneTBB as a change of flags.
const suffix = chosen ? `-${createHash('sha256').update(chosen).digest('hex').slice(0, 8)}` : '';
const links = join('build', 'deps', `tbb${suffix}`);
const library = process.platform === 'darwin' ? 'libtbb.dylib' : 'libtbb.so';

function findUnder(prefix) {
  const include = join(prefix, 'include');
  if (!existsSync(join(include, 'oneapi', 'tbb', 'task_arena.h'))) return undefined;
  // A cross build's TBBROOT holds another architecture's libraries.
  const triplets = (chosen ? [process.arch, ...Object.keys(DEBIAN)] : [process.arch]).map(
    (arch) => DEBIAN[arch]?.triplet,
  );
  const folders = [...triplets.map((triplet) => `lib/${triplet}`), 'lib64', 'lib'];
  const found = folders.map((lib) => join(prefix, lib, library)).find(existsSync);
  return found && { include, lib: dirname(found) };
}

function locate() {
  if (chosen) {
    return (
      findUnder(chosen) ??
      fail(`TBBROOT is ${chosen}, which lacks include/oneapi/tbb or lib/${library}. Correct it, or unset it.`)
    );
  }
  const installed = ['/usr/local', '/usr', '/opt/homebrew'].map(findUnder).find(Boolean);
  if (installed) return installed;
  if (hasApt()) return findUnder(unpackTbb());
  const command = [
    ['/etc/redhat-release', 'sudo dnf install tbb-devel'],
    ['/etc/arch-release', 'sudo pacman -S onetbb'],
    ['/etc/zypp', 'sudo zypper install tbb-devel'],
  ].find(([marker]) => existsSync(marker));
  fail(
    `green-arena needs oneTBB 2021.8 or later. Run:\n\n  ${command?.[1] ?? 'brew install tbb'}\n\n` +
      'or set TBBROOT to the folder it is installed in.',
  );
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
