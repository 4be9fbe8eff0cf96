// Gives a lane the loaders of the thread that started a task. Each is set up once, when a task first needs it.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { ModuleAddress } from '../host/module-ref';
import { isTypeScript } from '../host/source-files';
import { appliedAliases, applyAliases } from './aliases';
import { compileDecoratorMetadata } from './decorator-metadata';
import { extensions, type Loaders } from './describe';
import { registerTsNode } from './ts-node';
import { registerTsx, tsxFor } from './tsx';
import { findViteAliases } from './vitest';

/** What this lane has set up so far. The tasks that it starts need the same. */
export const adopted: Loaders = {};

/** Some loader is needed, and the lane has none of the calling thread's. */
function lacksCompiler(loaders: Loaders, module: ModuleAddress, specifier = ''): boolean {
  const canRequire = '.ts' in extensions;
  if (loaders.requiresTypeScript && !canRequire) return true;
  if (loaders.inheritsTypeScript || (module.commonJs && canRequire)) return false;
  return isTypeScript(module.file) || isTypeScript(specifier);
}

async function adopt(loaders: Loaders, module: ModuleAddress, specifier?: string): Promise<void> {
  const { tsNode, hooks, metadataTsconfig, vitestRoot, aliases } = loaders;
  if (tsNode && !adopted.tsNode) registerTsNode(tsNode);
  for (const file of hooks ?? []) createRequire(file)(file);
  const tsx = loaders.tsx ?? (lacksCompiler(loaders, module, specifier) ? tsxFor(dirname(module.file)) : undefined);
  if (tsx && !adopted.tsx) await registerTsx(tsx);
  if (metadataTsconfig && !adopted.metadataTsconfig) compileDecoratorMetadata(metadataTsconfig);
  if (aliases) applyAliases(aliases, module.commonJs);
  if (vitestRoot) applyAliases(await findViteAliases(vitestRoot, module.file, specifier), module.commonJs);
  Object.assign(adopted, loaders, tsx && { tsx }, aliases && { aliases: appliedAliases() });
}

let latest: Promise<void> = Promise.resolve();

/** `specifier` is that of `importTask`. Each call waits for the one before, so that nothing is set up twice. */
export function adoptLoaders(loaders: Loaders, module: ModuleAddress, specifier?: string): Promise<void> {
  const step = (): Promise<void> => adopt(loaders, module, specifier);
  return (latest = latest.then(step, step));
}
