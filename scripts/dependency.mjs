// The folders of build/deps, each of which is fetched or made once.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

/**
 * Returns the folder of this name. If there is none, `make(folder, scratch)` fills a new one. That is moved
 * into place when it is complete, so neither an interruption nor a second process sees half of it.
 */
export function dependency(name, make) {
  const destination = join(root, 'build', 'deps', name);
  if (existsSync(destination)) return destination;
  console.error(`Fetching: ${name}`);
  mkdirSync(join(root, 'build', 'deps'), { recursive: true });
  const scratch = mkdtempSync(`${destination}-`);
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const folder = join(scratch, 'made');
  make(folder, scratch);
  try {
    renameSync(folder, destination);
  } catch (error) {
    if (!existsSync(destination)) throw error;
  }
  return destination;
}
