// Unpacks Debian or Ubuntu packages into build/deps, with no root and no change to the system.
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { dependency } from './dependency.mjs';
import { capture, fail, run } from './shell.mjs';

/** Debian's words for Node's architectures. */
export const DEBIAN = {
  arm64: { architecture: 'arm64', cpu: 'aarch64', triplet: 'aarch64-linux-gnu' },
  x64: { architecture: 'amd64', cpu: 'x86_64', triplet: 'x86_64-linux-gnu' },
};

export const hasApt = () => capture('apt-get', ['--version']) !== undefined;

/** Runs apt-get in `work`, with package lists of its own: the system's may be stale, and are root's. */
function aptGet(work, settings, command) {
  mkdirSync(join(work, 'lists', 'partial'), { recursive: true });
  const all = [`Dir::State::Lists=${join(work, 'lists')}`, `Dir::Cache=${work}`, 'Debug::NoLocking=1'];
  const options = ['-qq', ...[...all, 'APT::Sandbox::User=root', ...settings].flatMap((setting) => ['-o', setting])];
  // One unreachable source fails the update, and need not be the one that has these packages.
  capture('apt-get', [...options, 'update']);
  run('apt-get', [...options, ...command], { cwd: work });
}

/** Returns the packages' `usr` folder. */
export function unpackPackages(name, packages, arch = process.arch) {
  const foreign = arch === process.arch ? [] : ['APT::Architecture', 'APT::Architectures'];
  const settings = foreign.map((key) => `${key}=${DEBIAN[arch].architecture}`);
  const unpacked = dependency(arch === process.arch ? name : `${name}-${arch}`, (folder, work) => {
    aptGet(work, settings, ['download', ...packages]);
    for (const file of readdirSync(work).filter((each) => each.endsWith('.deb'))) {
      run('dpkg-deb', ['--extract', join(work, file), folder]);
    }
  });
  return join(unpacked, 'usr');
}

export const unpackTbb = (arch) =>
  unpackPackages('tbb-packages', ['libtbb-dev', 'libtbb12', 'libtbbbind-2-5', 'libhwloc15'], arch);

/** Unpacks the authors' own archive of a package, and returns its folder in `work`. */
export function unpackSource(name, work) {
  // Most systems list only binary packages, so their lists are rewritten.
  const parts = join(work, 'sources');
  mkdirSync(parts);
  const lists = readdirSync('/etc/apt/sources.list.d').map((file) => join('/etc/apt/sources.list.d', file));
  for (const list of ['/etc/apt/sources.list', ...lists].filter(existsSync)) {
    const text = readFileSync(list, 'utf8').replace(/^(Types:.*|deb(?= ))/gm, (start) =>
      start === 'deb' ? 'deb-src' : 'Types: deb-src',
    );
    writeFileSync(join(parts, basename(list)), text);
  }
  aptGet(
    work,
    ['Dir::Etc::SourceList=/dev/null', `Dir::Etc::SourceParts=${parts}`],
    ['source', '--download-only', name],
  );
  const archive = readdirSync(work).find((file) => /\.orig\.tar\.\w+$/.test(file));
  const folder = join(work, name);
  mkdirSync(folder);
  run('tar', ['--extract', '--strip-components=1', '--file', join(work, archive)], { cwd: folder });
  return folder;
}

/** The system's program of this name, or else the one in the package of this name. */
export function findProgram(name) {
  if (capture(name, ['--version']) !== undefined) return name;
  if (!hasApt()) fail(`This step needs ${name}. Install your system's package of that name.`);
  return join(unpackPackages(name, [name]), 'bin', name);
}
