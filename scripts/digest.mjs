// Tells whether files have changed.
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

function filesOf(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesOf(join(path, name)));
}

/** A hash of the names and contents of these files and folders, and of `settings`. */
export function digestOf(paths, settings = []) {
  const hash = createHash('sha256').update(settings.join('\n').trim());
  for (const file of paths.flatMap(filesOf).sort()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}
