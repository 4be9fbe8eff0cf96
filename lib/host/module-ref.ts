// Finds the file that lanes have to load. That is the one that the calling module names, unless a bundler has
// moved its code: then `module` names none, and webpack's `import.meta` names the source.
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import { captureFrames, type Caller } from './call-stack';
import { isDependency } from './source-files';
import { isTestRunner } from './test-runner';

/** The calling module: `import.meta` in an ES module, `module` in CommonJS. */
export type ModuleRef = { url: string } | { filename: string };

/** A module's place, and how it was loaded. */
export interface ModuleAddress {
  url: string;
  file: string;
  commonJs: boolean;
  isBundle?: true;
  /** Something other than Node has compiled it, which Node's options do not show. */
  isCompiled?: true;
}

/** Where a call of `task` stands. */
export interface Place {
  module: ModuleAddress;
  /** Tells a second evaluation of the module from the first. */
  instance: object | undefined;
  /** That call, and the calls that led to it from the top of the module. */
  frames: NodeJS.CallSite[];
}

const MOST_FRAMES = 8;

const fieldsOf = (module: unknown): Record<string, unknown> => Object(module) as Record<string, unknown>;

/** `tsImport` and `tsx.require` mark a module as being for their own hooks, which no lane has. */
const unscoped = (name: string): string => name.replace(/\?(tsx-)?namespace=[^&]*$/, '');

const nameOf = (frame: NodeJS.CallSite): string => unscoped(frame.getFileName() ?? '');

/** `name` is a URL for an ES module, and a path for CommonJS. */
function addressOf(given: unknown): ModuleAddress | undefined {
  if (typeof given !== 'string') return undefined;
  const name = unscoped(given);
  const isCompiled = name !== given || undefined;
  if (name.startsWith('file:')) return { url: name, file: fileURLToPath(name), commonJs: false, isCompiled };
  return isAbsolute(name) ? { url: pathToFileURL(name).href, file: name, commonJs: true, isCompiled } : undefined;
}

function namedAddress(module: ModuleRef): ModuleAddress | undefined {
  const { url, filename } = fieldsOf(module);
  return (String(url).startsWith('file:') ? addressOf(url) : undefined) ?? addressOf(filename);
}

/** The file that Node is loading, which is a bundle's entry even if the call is in one of its chunks. */
function runningAddress(above: Caller): ModuleAddress | undefined {
  let found: ModuleAddress | undefined;
  for (const frame of captureFrames(above, Infinity)) {
    const name = nameOf(frame);
    const isLoader = name.startsWith('node:') || (isTestRunner && isDependency(name));
    if (found && (isLoader || frame.isAsync())) break;
    found = addressOf(name) ?? found;
  }
  return found && (isTestRunner ? found : { ...found, isBundle: true });
}

function notAModule(module: unknown, caller: string): TypeError {
  const expected = 'a module that lanes can load from a file: `import.meta` in an ES module, `module` in CommonJS';
  const error = wrongType(`The first argument of ${caller}()`, expected, module);
  const isEmpty = typeof module === 'object' && module && Object.values(module).every((field) => field === undefined);
  if (!isEmpty) return error;
  const message =
    `${error.message}. A bundler has probably emptied \`import.meta\`, as it does when it writes CommonJS. ` +
    'Have it write an ES module (esbuild: --format=esm), or pass `module`';
  return withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
}

function addressOfCaller(module: ModuleRef, above: Caller): ModuleAddress {
  // `node -e` and the REPL have a `module` too, whose code is in no file.
  const isStandIn = 'exports' in fieldsOf(module) && !('filename' in module);
  const address = namedAddress(module) ?? (isStandIn ? runningAddress(above) : undefined);
  if (!address) throw notAModule(module, above.name);
  return address;
}

/** For the first argument of `above`, which is `importTask`. */
export function addressOfImporter(module: ModuleRef, above: Caller): ModuleAddress {
  return ('webpack' in fieldsOf(module) ? runningAddress(above) : undefined) ?? addressOfCaller(module, above);
}

/** For the first argument of `above`, which is `task`. */
export function placeOfDeclaration(ref: ModuleRef, above: Caller): Place {
  const frames = captureFrames(above, MOST_FRAMES);
  const outermostIn = ({ url, file }: ModuleAddress): number =>
    frames.findLastIndex((frame) => [url, file].includes(nameOf(frame)));
  let module = addressOfCaller(ref, above);
  if (outermostIn(module) < 0 && !isTestRunner) module = runningAddress(above) ?? module;
  const outermost = outermostIn(module);
  if (!module.commonJs && outermost >= 0 && nameOf(frames[outermost]) !== module.url) module.isCompiled = true;
  // Only a test runner evaluates an ES module twice, and `{ url }` may be new for each call. A bundle is one module.
  const isInstance = !module.isBundle && ('exports' in ref || (isTestRunner && Object.keys(ref).length > 1));
  return { module, instance: isInstance ? ref : undefined, frames: frames.slice(0, Math.max(outermost, 0) + 1) };
}
