// Packs what has been built, and prints the tarball's path. The same build is packed only once.
//
// It carries this machine's addon; or with PREBUILDS_ONLY set, which also has node-gyp-build pass over that
// addon, whatever is in prebuilds/.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ADDON, bundle } from './bundle.mjs';
import { digestOf } from './digest.mjs';
import { root, run } from './shell.mjs';

process.chdir(root);

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const gathered = Boolean(process.env.PREBUILDS_ONLY);
const files = ['README.md', 'LICENSE', ...manifest.files.filter((name) => gathered || name !== 'prebuilds')];
const digest = digestOf([...files, 'package.json', 'scripts', ...(gathered ? [] : [ADDON])]);
const name = `${manifest.name}-${manifest.version}.tgz`;
const tarball = join(root, 'build', 'packed', digest.slice(0, 16), name);

if (!existsSync(tarball)) {
  mkdirSync(dirname(tarball), { recursive: true });
  // Each process packs in a folder of its own, and the tarball appears whole.
  const stage = mkdtempSync(`${dirname(tarball)}-`);
  try {
    for (const file of files) cpSync(file, join(stage, file), { recursive: true });
    // The scripts need the repository, and npm 10 runs `prepare` even when told not to.
    const published = { ...manifest, scripts: undefined, devDependencies: undefined };
    writeFileSync(join(stage, 'package.json'), `${JSON.stringify(published, null, 2)}\n`);
    if (!gathered) await bundle(stage);
    run('npm', ['pack', '--loglevel=error'], { cwd: stage, stdio: ['ignore', 'ignore', 2] });
    renameSync(join(stage, name), tarball);
  } finally {
    rmSync(stage, { recursive: true });
  }
}
console.log(tarball);
