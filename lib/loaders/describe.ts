// What a thread loads modules with, beyond Node itself. It is part of a function's address, so that a lane
// can set up the same before it loads the function. A lane also inherits Node's command line and NODE_OPTIONS.
import { createRequire, findSourceMap } from 'node:module';
import { dirname } from 'node:path';
import type { ModuleAddress } from '../host/module-ref';
import { isTypeScript } from '../host/source-files';
import { isJest, isTestRunner, vitestRoot } from '../host/test-runner';
import type { Alias } from './aliases';
import { nodeOptions } from './environment';
import { surveyJest } from './jest';
import { describeTsNode, type TsNode } from './ts-node';
import { emitsDecoratorMetadata } from './tsconfig';
import { describeTsx, tsxFor, type Tsx } from './tsx';

export interface Loaders {
  tsx?: Tsx;
  tsNode?: TsNode;
  /** Modules that hook into `require` as they are loaded. */
  hooks?: string[];
  /** Something has taught `require` TypeScript. */
  requiresTypeScript?: true;
  /** Node compiles TypeScript, or a loader on its command line does. */
  inheritsTypeScript?: true;
  sourceMaps?: true;
  /** Where tsx stands in for a test runner: the tsconfig.json, if it asks for decorator metadata. */
  metadataTsconfig?: string;
  /** jest's. */
  aliases?: Alias[];
  vitestRoot?: string;
}

const HOOKS = new RegExp(
  `/node_modules/(${[
    'tsconfig-paths/register',
    'module-alias/register',
    'source-map-support/register',
    'esbuild-register/register',
    '@swc-node/register/index',
    '@(swc|babel)/register/lib/index',
  ].join('|')})\\.c?js$`,
);

// eslint-disable-next-line @typescript-eslint/no-deprecated -- the only place where hooks show
export const { cache, extensions } = createRequire(__filename);

function inheritsTypeScript(module: ModuleAddress, options: string[]): boolean {
  if (!isTypeScript(module.file) || module.isCompiled) return false;
  const { typescript } = process.features as { typescript?: 'strip' | 'transform' | false };
  // Stripping leaves no source map, so where there is one a loader was at work.
  if (typescript === 'transform' || (typescript && !findSourceMap(module.url))) return true;
  return !module.commonJs && options.some((option) => /^--(import|loader)=/.test(option));
}

function standInsForRunner(module: ModuleAddress, specifier: string | undefined): Loaders {
  const { aliases, compiles } = isJest ? surveyJest(module, specifier) : { aliases: undefined, compiles: true };
  const tsx = compiles ? tsxFor(dirname(module.file)) : undefined;
  const metadataTsconfig = tsx?.tsconfig && emitsDecoratorMetadata(tsx.tsconfig) ? tsx.tsconfig : undefined;
  return { tsx, metadataTsconfig, aliases, vitestRoot };
}

/** `specifier` is that of `importTask`. */
export function describeLoaders(module: ModuleAddress, specifier: string | undefined, startFolder: string): Loaders {
  if (isTestRunner) return standInsForRunner(module, specifier);
  const options = nodeOptions();
  const loaded = Object.keys(cache);
  const hooks = loaded.filter((file) => HOOKS.test(file));
  return {
    tsx: describeTsx(options, startFolder),
    tsNode: describeTsNode(loaded),
    hooks: hooks.length > 0 ? hooks : undefined,
    requiresTypeScript: '.ts' in extensions || undefined,
    inheritsTypeScript: inheritsTypeScript(module, options) || undefined,
    sourceMaps: process.sourceMapsEnabled || undefined,
  };
}
