// Turns the built addon into a prebuild: a folder that also holds its oneTBB, and can be moved anywhere.
//
// A process loads only one library of each name. Ours get private names, so that they neither stand in for
// the oneTBB of another addon nor are replaced by it.
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import prebuildify from 'prebuildify';
import { findProgram } from './debian.mjs';
import { writeLicence } from './licences.mjs';
import { capture, outputOf, root, run } from './shell.mjs';

export const ADDON = join('build', 'Release', 'green_arena.node');

const privateName = (name) => name.replace(/^lib/, 'libgreen_arena_');

const linux = {
  // oneTBB opens tbbbind by its file's name, so only its soname can change.
  libraries: [
    { project: 'oneTBB', name: 'libtbb.so.12' },
    { name: 'libtbbbind_2_5.so.3', keepsFileName: true, optional: true },
    { project: 'hwloc', name: 'libhwloc.so.15', optional: true },
  ],
  relink(file, soname) {
    const patchelf = findProgram('patchelf');
    // Before 0.15, patchelf can garble a file if it is given several kinds of change at once.
    const changes = [
      ...this.libraries.map(({ name }) => ['--replace-needed', name, privateName(name)]),
      ...(soname ? [['--set-soname', soname]] : []),
      ['--remove-rpath'],
      // Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, which may hold another tbbbind.
      ['--force-rpath', '--set-rpath', '$ORIGIN'],
    ];
    for (const change of changes) run(patchelf, [...change, file]);
  },
};

const darwin = {
  libraries: [{ project: 'oneTBB', name: 'libtbb.12.dylib' }],
  relink(file, soname) {
    const [{ name }] = this.libraries;
    const linkedAs = /^\s+(.*libtbb[.\d]*dylib) \(/m.exec(capture('otool', ['-L', file]))[1];
    const change = soname
      ? ['-id', `@loader_path/${soname}`]
      : ['-change', linkedAs, `@loader_path/${privateName(name)}`];
    // conda-forge's oneTBB would look for a libc++ of its own.
    run('install_name_tool', [...change, '-change', '@rpath/libc++.1.dylib', '/usr/lib/libc++.1.dylib', file]);
    // The change has broken the signature, without which arm64 runs no code. `-` signs ad hoc.
    run('codesign', ['--force', '--sign', '-', file]);
  },
};

function copyWritable(from, to) {
  copyFileSync(from, to);
  chmodSync(to, 0o755);
}

/** Writes `prebuilds/PLATFORM-ARCH` under `out`, and returns that folder. */
export async function bundle(out) {
  const platform = process.platform === 'darwin' ? darwin : linux;
  const tbb = outputOf('tbb.mjs', 'lib');
  const libraries = platform.libraries
    .map((library) => ({
      ...library,
      source: join(root, tbb, library.name),
      file: library.keepsFileName ? library.name : privateName(library.name),
    }))
    .filter(({ source, optional }) => !optional || existsSync(source));
  const folder = join(out, 'prebuilds', `${process.platform}-${process.arch}`);
  rmSync(folder, { recursive: true, force: true });

  // prebuildify's own `node-gyp rebuild` would empty build/ and compile everything again, so it is handed
  // a copy of the finished build.
  const cwd = mkdtempSync(join(root, 'build', 'bundle-'));
  try {
    const release = join(cwd, 'build', 'Release');
    mkdirSync(release, { recursive: true });
    copyWritable(join(root, ADDON), join(release, basename(ADDON)));
    for (const { source, file } of libraries) copyWritable(source, join(release, file));

    const tags = { name: 'green-arena', napi: true, tagLibc: platform === linux };
    await promisify(prebuildify)({ ...tags, cwd, out, cache: cwd, nodeGyp: 'true', strip: true });
  } finally {
    rmSync(cwd, { recursive: true });
  }

  const addon = readdirSync(folder).find((name) => name.endsWith('.node'));
  platform.relink(join(folder, addon));
  for (const { project, name, source, file } of libraries) {
    platform.relink(join(folder, file), privateName(name));
    if (project) writeLicence(project, source, folder);
  }
  return folder;
}
