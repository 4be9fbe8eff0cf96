// Loads, on a lane, the function that a task names.
import { Module, createRequire } from 'node:module';
import { withCode } from '../errors';
import type { ModuleAddress } from '../module-ref';
import { show } from '../options';
import { findDeclared, type Address, type AnyFunction, type TaskFunction } from '../task-function';

type Exports = Record<string, unknown> | undefined;

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
/** What `require` says of a module that only `import` can load. */
const NEEDS_IMPORT = ['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE', 'ERR_PACKAGE_PATH_NOT_EXPORTED'];

let compilingTypeScript: Promise<void> | undefined;

/** A loader given on the command line does not reach Workers on Node 20, so the lane brings its own. */
async function compileTypeScript(): Promise<void> {
  for (const hooks of ['tsx/cjs/api', 'tsx/esm/api']) {
    ((await importFrom(__filename, hooks)) as { register(): unknown }).register();
  }
}

/** `import()` as if it were written in `file`. Node has no stable public way to name the importer. */
function importFrom(file: string, specifier: string): Promise<Exports> {
  const importer = new Module(file) as Module & { _compile(code: string, file: string, format: string): void };
  importer._compile('module.exports = (specifier) => import(specifier);', file, 'commonjs');
  return (importer.exports as (specifier: string) => Promise<Exports>)(specifier);
}

/** The exports are wrapped, since a module that exports `then` would be taken for a promise. */
async function loadModule(from: ModuleAddress, specifier: string): Promise<[Exports]> {
  if (TYPESCRIPT.test(from.file) || TYPESCRIPT.test(specifier)) await (compilingTypeScript ??= compileTypeScript());
  if (from.commonJs) {
    try {
      return [createRequire(from.file)(specifier) as Exports];
    } catch (error) {
      if (!NEEDS_IMPORT.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '')) throw error;
    }
  }
  return [await importFrom(from.file, specifier)];
}

/** Also finds the exports of CommonJS modules that `import` shows only under `default`. */
function findExport(exports: Exports, name: string): unknown {
  const fallback = exports?.default as Exports;
  const candidates = [exports?.[name], fallback?.[name], name === 'default' ? exports : undefined];
  return candidates.find((candidate) => typeof candidate === 'function');
}

function specifierOf(address: Address): string {
  if ('specifier' in address) return address.specifier;
  return address.module.commonJs ? address.module.file : address.module.url;
}

/** Filled in by stream.ts, which needs most of the library: makes a generator into the task of a stream. */
export const producers = { wrap: (fn: AnyFunction): AnyFunction => fn };

/** For when the function's module has been loaded, and has these exports. */
function findFunction(source: TaskFunction, exports: Exports): AnyFunction {
  const { address } = source;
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
    if (declared.id < 0 && !address.produces) declared.id = source.id;
    return declared.fn;
  }
  const message =
    `${module.file} did not declare task "${name}" when a lane loaded it. ` +
    'Call task() at the top level of the module, in the same way on every thread';
  throw withCode(new Error(message), 'ERR_TASK_NOT_FOUND');
}

/** For a thread that cannot wait for its event loop. */
export function requireFunction(source: TaskFunction): AnyFunction {
  if (source.fn) return source.fn;
  const { address } = source;
  const { file } = address.module;
  const isLoaded = 'identity' in address && findDeclared(address.module, address.identity);
  return findFunction(
    source,
    isLoaded ? undefined : (createRequire(file)('specifier' in address ? address.specifier : file) as Exports),
  );
}

export async function loadFunction(source: TaskFunction): Promise<AnyFunction> {
  const [exports] = await loadModule(source.address.module, specifierOf(source.address));
  const found = findFunction(source, exports);
  const fn = source.address.produces ? producers.wrap(found) : found;
  source.provide(fn);
  return fn;
}
