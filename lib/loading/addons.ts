// An addon that is not context-aware registers itself once in a process, and Node's error does not say what to do.
import { withCode } from '../errors/classes';

function notThreadSafe(file: string, cause: unknown): Error {
  const name = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1];
  const message =
    `The addon ${name ? `of "${name}", ${file},` : file} cannot load on a second thread, because it is not ` +
    'context-aware. Use a version that supports worker threads, or keep it out of the modules that tasks import';
  return withCode(new Error(message, { cause }), 'ERR_DLOPEN_FAILED');
}

let isExplaining = false;

/** Covers addons that a task loads when it first needs them, too. */
export function explainAddonFailures(): void {
  if (isExplaining) return;
  isExplaining = true;
  const dlopen = process.dlopen.bind(process);
  process.dlopen = (...args) => {
    try {
      dlopen(...args);
    } catch (error) {
      const isSingleThreaded = /did not self-register|non.context-aware/i.test((error as Error).message);
      throw isSingleThreaded ? notThreadSafe(args[1], error) : error;
    }
  };
}
