// This compiles the addon again, so it is no part of `npm test`. Run it with `npm run test:git`.
const { cpSync, existsSync, readdirSync } = require('node:fs');
const { join, relative } = require('node:path');
const { pathToFileURL } = require('node:url');
const { packedTarball } = require('../support/packed');
const { root } = require('../support/programs');
const { install, installed, run, scratch, testInstalledPackage } = require('./installed');

/** A repository of the checkout as it is now, committed or not. */
function commitCheckout() {
  const repository = join(scratch, 'repository');
  const files = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], root).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(repository, file));
  }
  const identity = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'].flatMap((x) => ['-c', x]);
  for (const command of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Test']])
    run('git', command, repository);
  return repository;
}

beforeAll(() => install(`git+${pathToFileURL(commitCheckout())}`, '--allow-git=all'), 30 * 60_000);

testInstalledPackage();

test('it has the same files as the tarball', () => {
  const packed = run('tar', ['-tf', packedTarball()]).trimEnd().split('\n');
  const present = readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join('package', relative(installed, entry.parentPath ?? entry.path), entry.name));
  expect(present.sort()).toEqual(packed.sort());
});
