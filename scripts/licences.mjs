// Finds the licences of the libraries that a prebuild carries.
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Where Debian, Fedora and its kin, and Homebrew keep them, from a folder above the library. */
const PLACES = {
  oneTBB: ['share/doc/libtbb12/copyright', 'share/licenses/tbb/LICENSE.txt', 'LICENSE.txt'],
  hwloc: ['share/doc/libhwloc15/copyright', 'share/licenses/hwloc/COPYING', 'share/doc/hwloc/COPYING'],
};
/** A library is at most in PREFIX/lib/TRIPLET. */
const LEVELS = ['..', '../..'];

/** Debian's files only point to the text of the Apache licence, which has to go with every copy. */
function withApacheText(text) {
  const common = '/usr/share/common-licenses/Apache-2.0';
  return text.includes(common) && existsSync(common) ? `${text}\n${readFileSync(common, 'utf8')}` : text;
}

export function writeLicence(project, library, folder) {
  const home = dirname(realpathSync(library));
  const found = LEVELS.flatMap((up) => PLACES[project].map((place) => join(home, up, place))).find(existsSync);
  if (found) writeFileSync(join(folder, `LICENSE-${project}.txt`), withApacheText(readFileSync(found, 'utf8')));
  else console.error(`No licence of ${project} was found near ${home}. Add it to ${folder} before you pass that on.`);
}
