// Writes this machine's folder of prebuilds/ so that it also loads on older systems: release.mjs [oneTBB's version]
//
// oneTBB is conda-forge's, unless TBBROOT names another. On Linux so is the compiler, which comes with an old glibc.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { condaInstall, keepLicences } from './conda.mjs';
import { DEBIAN, unpackSource } from './debian.mjs';
import { dependency } from './dependency.mjs';
import { GLIBC, fitOldLinux } from './old-linux.mjs';
import { fail, root, run } from './shell.mjs';

const NEWEST_TBB = '2023.1';
const GCC = 13;
const isLinux = process.platform === 'linux';

function useOldGlibc() {
  const { cpu } = DEBIAN[process.arch];
  const conda = process.arch === 'x64' ? 'linux-64' : 'linux-aarch64';
  const toolchain = dependency(`gcc-${GCC}-glibc-${GLIBC}`, (prefix) =>
    condaInstall(prefix, [`gxx_impl_${conda}=${GCC}`, `sysroot_${conda}=${GLIBC}`]),
  );
  // By name, since make cannot cope with spaces in a path.
  process.env.PATH += delimiter + join(toolchain, 'bin');
  process.env.CC = `${cpu}-conda-linux-gnu-gcc`;
  process.env.CXX = `${cpu}-conda-linux-gnu-g++`;
}

/** conda-forge's hwloc needs libxml2, and Debian's a newer glibc. Ours only has to find CPUs and nodes. */
function addHwloc(prefix, scratch) {
  const cwd = unpackSource('hwloc', scratch);
  const without = ['io', 'libxml2', 'libudev', 'cairo'].map((feature) => `--disable-${feature}`);
  const quietly = { cwd, stdio: ['ignore', 'ignore', 2] };
  run('./configure', ['--quiet', 'CFLAGS=-O2', ...without], quietly);
  run('make', [`--jobs=${availableParallelism()}`, '--directory=hwloc'], quietly);
  run('install', ['-D', 'hwloc/.libs/libhwloc.so.15', join(prefix, 'lib', 'libhwloc.so.15')], quietly);
  run('install', ['-D', '--mode=644', 'COPYING', join(prefix, 'share', 'licenses', 'hwloc', 'COPYING')], quietly);
}

const version = process.argv[2] ?? NEWEST_TBB;
if (isLinux) useOldGlibc();
process.env.TBBROOT ||= dependency(`release-tbb-${version}`, (prefix, scratch) => {
  condaInstall(prefix, [`tbb=${version}`, `tbb-devel=${version}`], ['--no-deps']);
  keepLicences(prefix, 'tbb');
  if (isLinux) addHwloc(prefix, scratch);
});

// Until it is bundled, this addon need not load here.
run(process.execPath, ['scripts/build.mjs', '--addon-only']);
const { bundle } = await import('./bundle.mjs');
const folder = await bundle(root);
if (isLinux) fitOldLinux(folder);

// A build from source does without what the system lacks. A release does not.
const present = readdirSync(folder);
const required = ['LICENSE-oneTBB.txt', ...(isLinux ? ['LICENSE-hwloc.txt', 'libtbbbind_2_5.so.3'] : [])];
const missing = required.filter((name) => !present.includes(name));
if (missing.length > 0) fail(`${folder} lacks ${missing.join(' and ')}. Take a oneTBB that has all its parts.`);
console.log(folder);
