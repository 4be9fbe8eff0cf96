// Loads, on a lane, the function that a task names.
import { createRequire } from 'node:module';
import { show } from '../errors/checks';
import { withCode } from '../errors/classes';
import { importFrom, type Exports } from '../host/import-from';
import { whileRequiring } from '../host/top-level';
import { seat } from '../native/seat';
import { explainAddonFailures } from './addons';
import { wrap } from './derived';
import { prepareToLoad } from './loaders';
import { findDeclared, functionById, type Address, type AnyFunction, type TaskFunction } from './task-function';

/** What `require` says of a module that only `import` can load. */
const NEEDS_IMPORT = ['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE', 'ERR_PACKAGE_PATH_NOT_EXPORTED'];
/** What Node says of a module that takes a hook to load. */
const NEEDS_HOOK = ['MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND', 'ERR_UNKNOWN_FILE_EXTENSION'];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? '';

const failures = new Map<string, unknown>();
export const hasFailedToLoad = (): boolean => failures.size > 0;

/** The exports are wrapped, since a module that exports `then` would be taken for a promise. */
async function loadModule(address: Address): Promise<[Exports]> {
  const { file, url, commonJs } = address.module;
  const specifier = 'specifier' in address ? address.specifier : undefined;
  explainAddonFailures();
  await prepareToLoad(address.loaders, address.module, specifier);
  // Only `require` can be made to compile decorator metadata.
  if (commonJs || address.loaders?.metadataTsconfig) {
    try {
      return [createRequire(file)(specifier ?? file) as Exports];
    } catch (error) {
      if (!NEEDS_IMPORT.includes(codeOf(error))) throw error;
    }
  }
  return [await importFrom(file, specifier ?? url)];
}

/** A module that has declared a task did load on the calling thread, so the difference is the cause. */
function explainFailure(address: Address, error: unknown): unknown {
  if ('specifier' in address || !NEEDS_HOOK.includes(codeOf(error))) return error;
  const message =
    `A lane could not load ${address.module.file}, though the calling thread could: ${(error as Error).message}\n` +
    'If that takes a hook or a mock, register it with --import or --require, which lanes inherit';
  return withCode(new Error(message, { cause: error }), codeOf(error));
}

/** Also finds the exports of CommonJS modules that `import` shows only under `default`. */
function findExport(exports: Exports, name: string): unknown {
  const fallback = exports?.default as Exports;
  const candidates = [exports?.[name], fallback?.[name], name === 'default' ? exports : undefined];
  return candidates.find((candidate) => typeof candidate === 'function');
}

/** For when the function's module has been loaded, and has these exports. */
function findFunction(source: TaskFunction, address: Address, exports: Exports): AnyFunction {
  const { module, name } = address;
  if ('specifier' in address) {
    const found = findExport(exports, address.exportName);
    if (found) return found as AnyFunction;
    const message =
      `${show(address.specifier)} exports no function named ${show(address.exportName)}. ` +
      `Give importTask() one of its exports: ${Object.keys(exports ?? {}).join(', ') || 'it has none'}`;
    throw withCode(new TypeError(message), 'ERR_TASK_NOT_FOUND');
  }
  const declared = findDeclared(module, address.identity);
  if (declared?.fn) {
    // Where the threads compile the module differently, it is still one function to the scheduler.
    if (declared.id < 0) declared.id = source.id;
    return declared.fn;
  }
  const message =
    `${module.file} did not declare ${address.noun} "${name}" when a lane loaded it. ` +
    `Call ${address.noun === 'task' ? 'task' : 'copyable'}() at the top level of the module, in the same way on every thread` +
    (module.isBundle ? '. In a bundle, import that module statically' : '');
  throw withCode(new Error(message), 'ERR_TASK_NOT_FOUND');
}

/** For a thread that cannot wait for its event loop. */
export function requireFunction(source: TaskFunction): AnyFunction {
  const preparations = source.takePreparations();
  const fn = requireOwn(source);
  for (const preparation of preparations) preparation.finish();
  return fn;
}

function requireOwn(source: TaskFunction): AnyFunction {
  if (source.fn) return source.fn;
  const { address } = source;
  if ('parts' in address) return provided(source, wrap(address.kind, address.parts.map(functionById).map(requireOwn)));
  const { file } = address.module;
  const isLoaded = 'identity' in address && findDeclared(address.module, address.identity);
  const load = (): unknown => createRequire(file)('specifier' in address ? address.specifier : file);
  const exports = isLoaded ? undefined : seat ? whileRequiring(load) : load();
  return provided(source, findFunction(source, address, exports as Exports));
}

export async function loadFunction(source: TaskFunction): Promise<AnyFunction> {
  const preparations = source.takePreparations();
  const fn = await loadOwn(source);
  for (const preparation of preparations) {
    for (const needed of preparation.needs) await loadOwn(needed);
    preparation.finish();
  }
  return fn;
}

async function loadOwn(source: TaskFunction): Promise<AnyFunction> {
  if (source.fn) return source.fn;
  const { address } = source;
  if ('parts' in address)
    return provided(source, wrap(address.kind, await Promise.all(address.parts.map(functionById).map(loadOwn))));
  const [exports] = await loadModule(address).catch((error: unknown) => {
    // Node takes a second `require` of an ES module that has failed for a cycle.
    const key = 'specifier' in address ? address.specifier : address.module.file;
    if (!failures.has(key) || codeOf(error) !== 'ERR_REQUIRE_CYCLE_MODULE') failures.set(key, error);
    throw explainFailure(address, failures.get(key));
  });
  return provided(source, findFunction(source, address, exports));
}

function provided(source: TaskFunction, fn: AnyFunction): AnyFunction {
  source.provide(fn);
  return fn;
}
