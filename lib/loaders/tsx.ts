// tsx compiles on a lane where it does on the calling thread, and stands in for compilers that a lane cannot have.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { importFrom } from '../host/import-from';
import { LIBRARY } from '../host/source-files';
import { nearestTsconfig } from './tsconfig';

export interface Tsx {
  tsconfig: string | undefined;
}

interface Api {
  register(options?: object): unknown;
}

const loadApi = async (kind: 'cjs' | 'esm'): Promise<Api> =>
  (await importFrom(__filename, `tsx/${kind}/api`)) as unknown as Api;

const hasRequireHooks = (): boolean =>
  Boolean((globalThis as Record<symbol, unknown>)[Symbol.for('tsx:global-cjs-loader-count')]);

/** With the tsconfig.json that tsx would use if it were started in `folder`. */
export function tsxFor(folder: string, startFolder = process.cwd()): Tsx {
  const chosen = process.env.TSX_TSCONFIG_PATH;
  return { tsconfig: chosen ? resolve(startFolder, chosen) : nearestTsconfig(folder) };
}

export function describeTsx(nodeOptions: string[], startFolder: string): Tsx | undefined {
  const isPreloaded = nodeOptions.some((option) => /^--(import|loader)=(.*\/node_modules\/)?tsx(\/|$)/.test(option));
  return isPreloaded || hasRequireHooks() ? tsxFor(startFolder, startFolder) : undefined;
}

/**
 * Whether `--import tsx` reaches a Worker depends on the versions of both Node and tsx, and a second set of
 * hooks would compile everything twice. Unlike Node, tsx resolves a file without its extension.
 */
async function hasImportHooks(): Promise<boolean> {
  const bare = JSON.stringify(pathToFileURL(LIBRARY).href.replace(/\.js$/, ''));
  const probe = `export default import.meta.resolve(${bare}) !== ${bare};`;
  // Node 20.11 throws for a missing file.
  const exports = await importFrom(__filename, `data:text/javascript,${encodeURIComponent(probe)}`).catch(
    () => undefined,
  );
  return exports?.default === true;
}

export async function registerTsx({ tsconfig }: Tsx): Promise<void> {
  const inherited = await hasImportHooks();
  const { env } = process;
  // tsx forgives a tsconfig.json that it cannot read only if it has found it by itself.
  const isOther = tsconfig !== undefined && tsconfig !== nearestTsconfig(process.cwd());
  const chosen = isOther ? tsconfig : env.TSX_TSCONFIG_PATH;
  if (!hasRequireHooks()) {
    const api = await loadApi('cjs');
    // It takes no option for that, and the variables themselves are those of every thread.
    process.env = { ...env, TSX_TSCONFIG_PATH: chosen };
    try {
      api.register();
    } finally {
      process.env = env;
    }
  }
  if (!inherited) (await loadApi('esm')).register({ tsconfig: chosen });
}
