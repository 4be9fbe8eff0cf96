// Other versions of Node, for tests. They are taken from npm, and kept in build/deps.
import { join } from 'node:path';
import { dependency } from './dependency.mjs';
import { run } from './shell.mjs';

/** The path of the program. `version` is a major version, or a major and a minor one. */
export function nodeOf(version) {
  const platform = `${process.platform}-${process.arch}`;
  const name = platform === 'darwin-arm64' ? `node-bin-${platform}` : `node-${platform}`;
  const prefix = dependency(`node-${version}`, (folder) =>
    run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--loglevel=error', `${name}@${version}`]),
  );
  return join(prefix, 'node_modules', name, 'bin', 'node');
}
