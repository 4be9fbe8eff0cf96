// vitest resolves in another process, so a lane asks Vite itself, about the specifiers that tsx cannot find.
import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { importFrom } from '../host/import-from';
import type { Alias } from './aliases';
import { ImportWalk } from './imports';

type Resolver = (specifier: string, importer: string) => Promise<string | undefined>;

interface VitestApi {
  resolveConfig(options: { root: string }): Promise<{ viteConfig: { createResolver(): Resolver } }>;
}

let resolver: Promise<Resolver> | undefined;

async function loadResolver(root: string): Promise<Resolver> {
  const vitest = (await importFrom(join(root, 'package.json'), 'vitest/node')) as unknown as VitestApi;
  return (await vitest.resolveConfig({ root })).viteConfig.createResolver();
}

/** A module is followed once, however many tasks it declares. */
const followed = new Set<string>();

export async function findViteAliases(root: string, from: string, entry = ''): Promise<Alias[]> {
  const aliases: Alias[] = [];
  if (followed.has(`${from}\n${entry}`)) return aliases;
  followed.add(`${from}\n${entry}`);
  const walk = new ImportWalk(from, entry || undefined);
  for (const [importer, specifier] of walk) {
    try {
      walk.follow(createRequire(importer).resolve(specifier));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND' || specifier.startsWith('.')) continue;
      // If it really is an import, loading it reports that it is missing.
      const file = await (resolver ??= loadResolver(root)).then((find) => find(specifier, importer)).catch(() => '');
      if (!file || !isAbsolute(file)) continue;
      aliases.push([importer, specifier, file]);
      walk.follow(file);
    }
  }
  return aliases;
}
