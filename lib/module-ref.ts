import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { wrongType } from './options';

/** The calling module: `import.meta` in an ES module, `module` in CommonJS. */
export type ModuleRef = { url: string } | { filename: string };

/** A module's place, and how it was loaded. */
export interface ModuleAddress {
  url: string;
  file: string;
  commonJs: boolean;
}

export function addressOfModule(module: ModuleRef, caller: string): ModuleAddress {
  const { url, filename } = ((module as unknown) ?? {}) as { url?: unknown; filename?: unknown };
  if (typeof url === 'string' && url.startsWith('file:')) return { url, file: fileURLToPath(url), commonJs: false };
  if (typeof filename === 'string' && isAbsolute(filename)) {
    return { url: pathToFileURL(filename).href, file: filename, commonJs: true };
  }
  const expected = 'a module that lanes can load from a file: `import.meta` in an ES module, `module` in CommonJS';
  throw wrongType(`The first argument of ${caller}`, expected, module);
}
