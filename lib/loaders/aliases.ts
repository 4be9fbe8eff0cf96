// Makes a lane resolve specifiers as a test runner does, ahead of Node and of tsx.
import modules from 'node:module';
import { pathToFileURL } from 'node:url';

export type Alias = [importer: string, specifier: string, file: string];

type ResolveFilename = (specifier: string, importer: { filename?: string } | undefined, ...rest: unknown[]) => string;
type ResolveHook = (
  specifier: string,
  context: { parentURL?: string },
  next: (specifier: string) => unknown,
) => unknown;

const hookable = modules as unknown as {
  _resolveFilename: ResolveFilename;
  registerHooks?: (hooks: { resolve: ResolveHook }) => void;
};

/** By importer and specifier. */
const applied = new Map<string, Alias>();

function aliasRequire(): void {
  const next = hookable._resolveFilename;
  hookable._resolveFilename = (specifier, importer, ...rest) =>
    next.call(modules, applied.get(`${importer?.filename ?? ''}\n${specifier}`)?.[2] ?? specifier, importer, ...rest);
}

/** Refers to nothing outside, since before `registerHooks` it has to travel to Node's hooks thread as text. */
function makeResolveHook(urls: Record<string, string | undefined>): ResolveHook {
  return (specifier, { parentURL = '' }, next) => next(urls[`${parentURL}\n${specifier}`] ?? specifier);
}

function aliasImport(aliases: Alias[]): void {
  const urls = Object.fromEntries(
    aliases.map(([importer, specifier, file]) => [
      `${pathToFileURL(importer).href}\n${specifier}`,
      pathToFileURL(file).href,
    ]),
  );
  if (hookable.registerHooks) {
    hookable.registerHooks({ resolve: makeResolveHook(urls) });
    return;
  }
  const source = `export const resolve = (${makeResolveHook.toString()})(${JSON.stringify(urls)});`;
  modules.register(`data:text/javascript,${encodeURIComponent(source)}`);
}

export function applyAliases(aliases: Alias[], commonJs: boolean): void {
  const fresh = aliases.filter(([importer, specifier]) => !applied.has(`${importer}\n${specifier}`));
  if (fresh.length === 0) return;
  if (applied.size === 0) aliasRequire();
  for (const alias of fresh) applied.set(`${alias[0]}\n${alias[1]}`, alias);
  if (!commonJs) aliasImport(fresh);
}

export const appliedAliases = (): Alias[] => [...applied.values()];
