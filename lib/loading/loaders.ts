// Decides whether a lane needs more than Node gives it, and only then turns to the code in ../loaders.
import { createRequire } from 'node:module';
import type { ModuleAddress } from '../host/module-ref';
import { isDependency, isTypeScript, readSource } from '../host/source-files';
import { isTestRunner } from '../host/test-runner';
import type * as LoadersModule from '../loaders';
import { seat } from '../native/seat';

export type { Loaders } from '../loaders';

let loaded: typeof LoadersModule | undefined;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- it has to be late and synchronous
const loaders = (): typeof LoadersModule => (loaded ??= require('./loaders.js') as typeof LoadersModule);

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '/'; // It has been deleted.
  }
}

/** The nearest that the library can tell to where the program started. */
const startFolder = currentFolder();

const hasPreloads = (): boolean =>
  /(^| )(-r |--(require|import|(experimental-)?loader))/.test(
    [...process.execArgv, process.env.NODE_OPTIONS].join(' '),
  );

function mayHaveHooks(): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the only place where hooks show
  const { cache, extensions } = createRequire(__filename);
  return '.ts' in extensions || hasPreloads() || Object.keys(cache).some((file) => file.includes('register'));
}

/** What this thread loads `module` with, or `specifier` from there. Undefined for plain JavaScript. */
export function loadersOf(module: ModuleAddress, specifier = ''): LoadersModule.Loaders | undefined {
  const isTyped = isTypeScript(module.file) || isTypeScript(specifier);
  if (seat) return (loaded ?? isTyped) ? { ...loaders().adopted } : undefined;
  if (!isTyped && !isTestRunner && !process.sourceMapsEnabled && !mayHaveHooks()) return undefined;
  return loaders().describeLoaders(module, specifier || undefined, startFolder);
}

/** The owner's side: what to give a new lane's Worker, and what to leave to the lane. */
export function environmentOfLane(): Partial<ReturnType<typeof LoadersModule.describeEnvironment>> {
  // With a preload, Node applies --input-type to the Worker's file and refuses it.
  const isText = process.execArgv.some((word) => word.startsWith('--input-type'));
  const runsPreloads = (isText || currentFolder() !== startFolder) && hasPreloads();
  return runsPreloads ? loaders().describeEnvironment(startFolder) : {};
}

let environmentAdopted: Promise<void> | undefined;

const hasSourceMap = ({ file }: ModuleAddress): boolean =>
  isTypeScript(file) || (!isDependency(file) && readSource(file).includes('\n//# sourceMappingURL='));

/** The lane's side, before it loads `module`, or `specifier` from there. */
export async function prepareToLoad(
  wanted: LoadersModule.Loaders | undefined,
  module: ModuleAddress,
  specifier: string | undefined,
): Promise<void> {
  if (seat?.environment) await (environmentAdopted ??= loaders().adoptEnvironment(seat.environment));
  if (!process.sourceMapsEnabled && (wanted?.sourceMaps ?? hasSourceMap(module))) process.setSourceMapsEnabled(true);
  if (wanted) await loaders().adoptLoaders(wanted, module, specifier);
}
