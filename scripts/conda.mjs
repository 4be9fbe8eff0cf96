// Installs conda-forge's packages into build/deps. They are built for old systems, and come in many versions.
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { capture, fail, run } from './shell.mjs';

export function condaInstall(prefix, specs, options = []) {
  if (capture('micromamba', ['--version']) === undefined) {
    fail(`This step takes ${specs.join(' and ')} from conda-forge. Install micromamba, and put it on the PATH.`);
  }
  // The folder is moved afterwards, and a space in its path would break the compiler's own options.
  const fixed = ['--yes', '--override-channels', '--channel=conda-forge', '--relocate-prefix=/conda'];
  run('micromamba', ['create', ...fixed, '--prefix', prefix, ...options, ...specs], { stdio: ['ignore', 'ignore', 2] });
}

/** Puts a package's licences where other systems have them: conda leaves them in its cache. */
export function keepLicences(prefix, name) {
  const meta = join(prefix, 'conda-meta');
  const record = readdirSync(meta)
    .filter((file) => file.endsWith('.json'))
    .map((file) => JSON.parse(readFileSync(join(meta, file), 'utf8')))
    .find((each) => each.name === name);
  const licences = join(record.extracted_package_dir, 'info', 'licenses');
  cpSync(licences, join(prefix, 'share', 'licenses', name), { recursive: true });
}
