import { createRequire } from 'node:module';
import { withCode } from './errors';
import { isAnyLane } from './native/seat';

let asked = false;

/**
 * False on a lane. An entry file that declares tasks keeps its start-up code under `if (isMain())`.
 * If it never asks, starting one of its tasks throws before any lane has run that code again.
 */
export function isMain(): boolean {
  asked = true;
  return !isAnyLane;
}

function entryFile(): string | undefined {
  try {
    return createRequire(__filename).resolve(process.argv[1]);
  } catch {
    return undefined; // The program is not in a file, as with `node -e`.
  }
}

/** @internal Throws if lanes would run the program's start-up code by loading `file`. */
export function checkLanesMayLoad(file: string, taskName: string): void {
  if (asked || isAnyLane || file !== entryFile()) return;
  const message =
    `Task "${taskName}" is declared in the program's entry file, ${file}, which every lane has to load. ` +
    'Put the start-up code under `if (isMain()) { … }`, or move the task to a module of its own';
  throw withCode(new Error(message), 'ERR_ENTRY_NOT_GUARDED');
}
