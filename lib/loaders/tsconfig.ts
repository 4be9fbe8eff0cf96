import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readSource } from '../host/source-files';

export function nearestTsconfig(folder: string): string | undefined {
  const file = join(folder, 'tsconfig.json');
  if (existsSync(file)) return file;
  return folder === dirname(folder) ? undefined : nearestTsconfig(dirname(folder));
}

/** Reads no more than it must: TypeScript's own parser takes a third of a second to load. */
export function emitsDecoratorMetadata(tsconfig: string): boolean {
  const text = readSource(tsconfig).replace(/^\s*(\/\/.*|\/\*[^]*?\*\/)/gm, '');
  const own = /"emitDecoratorMetadata"\s*:\s*(true|false)/.exec(text);
  if (own) return own[1] === 'true';
  const bases = /"extends"\s*:\s*(\[[^\]]*\]|"[^"]*")/.exec(text)?.[1].match(/[^"[\],\s][^"]*/g) ?? [];
  return bases.some((base) => {
    try {
      return emitsDecoratorMetadata(createRequire(tsconfig).resolve(base));
    } catch {
      return false;
    }
  });
}
