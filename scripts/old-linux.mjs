// Makes a prebuild load on the oldest Linux that Node supports, and fails if it would not.
//
// Such a system has the libstdc++ of GCC 8, which lacks a few functions that later compilers call. A file that
// needs one is made to ask a small library of ours, which stands behind the system's libstdc++.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from './debian.mjs';
import { capture, fail, run } from './shell.mjs';

export const GLIBC = '2.28';
/** The newest symbol versions there. */
const NEWEST = { GLIBC, GLIBCXX: '3.4.25', CXXABI: '1.3.11', GCC: '7.0.0' };
const STANDARD = 'libstdc++.so.6';
const ALWAYS_THERE = /^(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)|ld-linux-[\w-]+)\.so\.\d$/;
const FALLBACK = 'libgreen_arena_cxx.so';

function isTooNew(version) {
  const [family, number] = version.split('_');
  return family in NEWEST && number.localeCompare(NEWEST[family], 'en', { numeric: true }) > 0;
}

function readElf(option, file) {
  return capture('readelf', ['--wide', option, file]) ?? fail(`readelf cannot read ${file}. Is binutils installed?`);
}

/** The symbol versions that a file asks of each library. */
function versionsNeeded(file) {
  const [, ...libraries] = readElf('--version-info', file).split('File: ');
  return new Map(libraries.map((text) => [text.split(' ')[0], text.match(/(?<=Name: )\S+/g)]));
}

/** Compiles FALLBACK, with every version that `files` ask of libstdc++ and the functions of the newer ones. */
function buildFallback(folder, files) {
  const versions = new Map(files.flatMap((file) => versionsNeeded(file).get(STANDARD)).map((name) => [name, []]));
  for (const file of files) {
    for (const [, symbol, version] of readElf('--dyn-syms', file).matchAll(/ UND (\w+)@(\S+)/g)) {
      if (isTooNew(version)) versions.get(version)?.push(`${symbol};`);
    }
  }
  const script = join(folder, 'versions.map');
  writeFileSync(script, [...versions].map(([name, symbols]) => `${name} { ${symbols.join(' ')} };\n`).join(''));
  // If the linker reports an undefined version, a function has to be added to the source.
  const link = ['--version-script', script, '--no-undefined-version', '-soname', FALLBACK];
  run(process.env.CXX, [
    ...['-std=c++20', '-O2', '-s', '-shared', '-fPIC', '-pthread', 'native/fallback/libstdcxx.cc'],
    ...link.flatMap((flag) => ['-Xlinker', flag]),
    ...['-o', join(folder, FALLBACK)],
  ]);
  rmSync(script);
  run(findProgram('patchelf'), ['--remove-rpath', join(folder, FALLBACK)]);
}

function check(file, bundled) {
  const isForeign = (library) => !bundled.includes(library);
  const libraries = readElf('--dynamic', file).match(/(?<=Shared library: \[)[^\]]+/g);
  const unmet = [
    ...libraries.filter((library) => isForeign(library) && !ALWAYS_THERE.test(library)),
    ...[...versionsNeeded(file)].flatMap(([library, names]) => (isForeign(library) ? names.filter(isTooNew) : [])),
  ];
  if (unmet.length === 0) return;
  fail(`${file} needs ${unmet.join(', ')}, which a system with glibc ${GLIBC} may lack. Build it against that glibc.`);
}

export function fitOldLinux(folder) {
  const binaries = () =>
    readdirSync(folder)
      .filter((name) => /\.(node|so)\b/.test(name))
      .map((name) => join(folder, name));
  const needy = binaries().filter((file) => versionsNeeded(file).get(STANDARD)?.some(isTooNew));
  if (needy.length > 0) buildFallback(folder, needy);
  for (const file of needy) {
    run(findProgram('patchelf'), ['--replace-needed', STANDARD, FALLBACK, file]);
    // This goes to the head of the list, so that a function which the system has is the system's.
    run(findProgram('patchelf'), ['--add-needed', STANDARD, file]);
  }
  for (const file of binaries()) check(file, readdirSync(folder));
}
