// Fetches what the projects in test/projects need, and prints where it is: their packages, or the given version of Node.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { dependency } from './dependency.mjs';
import { digestOf } from './digest.mjs';
import { nodeOf } from './node-version.mjs';
import { root, run } from './shell.mjs';

function packages() {
  process.chdir(join(root, 'test', 'projects'));
  const manifests = ['package.json', 'package-lock.json'];
  const prefix = dependency(`projects-${digestOf(manifests).slice(0, 16)}`, (folder) => {
    for (const name of manifests) cpSync(name, join(folder, name));
    run('npm', ['ci', '--prefix', folder, '--include=dev', '--ignore-scripts', '--loglevel=error'], { cwd: folder });
  });
  return join(prefix, 'node_modules');
}

const [version] = process.argv.slice(2);
console.log(version ? nodeOf(version) : packages());
