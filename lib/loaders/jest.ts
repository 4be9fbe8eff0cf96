// What a lane needs to load a module as jest does. It cannot ask later, since the test may be blocked in `wait`.
import { createRequire } from 'node:module';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { ModuleAddress } from '../host/module-ref';
import { LIBRARY, isTypeScript, readSource } from '../host/source-files';
import type { Alias } from './aliases';
import { ImportWalk } from './imports';

/** In jest's sandbox, `createRequire` is jest's. */
function resolveAsJest(specifier: string, importer: string): string | undefined {
  try {
    const file = createRequire(importer).resolve(specifier);
    return isAbsolute(file) ? file : undefined;
  } catch {
    return undefined;
  }
}

/** Node finds the same: a path as it is written, or a package by its name, in the form that fits the importer. */
const isPlain = ([importer, specifier, file]: Alias): boolean =>
  [resolve(dirname(importer), specifier), LIBRARY].includes(file) ||
  file.includes(`/node_modules/${specifier.split('/')[0]}/`);

function needsCompiler(file: string, commonJs: boolean): boolean {
  if (isTypeScript(file) || file.endsWith('.jsx')) return true;
  return commonJs && file.endsWith('.js') && /^(import|export)\s/m.test(readSource(file));
}

export function surveyJest(module: ModuleAddress, entry?: string): { aliases: Alias[]; compiles: boolean } {
  const aliases: Alias[] = [];
  const walk = new ImportWalk(module.file, entry);
  for (const [importer, specifier] of walk) {
    const file = resolveAsJest(specifier, importer);
    if (file === undefined) continue;
    walk.follow(file);
    if (!isPlain([importer, specifier, file])) aliases.push([importer, specifier, file]);
  }
  return { aliases, compiles: [...walk.files].some((file) => needsCompiler(file, module.commonJs)) };
}
