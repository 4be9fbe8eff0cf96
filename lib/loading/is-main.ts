import { createRequire } from 'node:module';
import { withCode } from '../errors/classes';
import { captureFrames } from '../host/call-stack';
import { isDependency } from '../host/source-files';
import { isTestFile } from '../host/test-runner';
import { isAnyLane } from '../native/seat';

/** That a dependency guards its own code says nothing about the project's. */
const asked = { byProject: false, byDependency: false };

/**
 * False on a lane. An entry file that declares tasks keeps its start-up code under `if (isMain())`.
 * If it never asks, starting one of its tasks throws before any lane has run that code again.
 */
export function isMain(): boolean {
  if (isAnyLane) return false;
  if (!asked.byProject) {
    const caller = captureFrames(isMain, 1).at(0)?.getFileName() ?? '';
    asked[isDependency(caller) ? 'byDependency' : 'byProject'] = true;
  }
  return true;
}

function entryFile(): string | undefined {
  try {
    return createRequire(__filename).resolve(process.argv[1]);
  } catch {
    return undefined; // The program is not in a file, as with `node -e`.
  }
}

/** @internal Throws if lanes would run the program's start-up code, or its tests, by loading `file`. */
export function checkLanesMayLoad(file: string, noun: string, name: string): void {
  if (isAnyLane || asked[isDependency(file) ? 'byDependency' : 'byProject']) return;
  const isTest = isTestFile(file);
  if (!isTest && file !== entryFile()) return;
  const message =
    `${noun[0].toUpperCase()}${noun.slice(1)} "${name}" is declared in ${isTest ? 'a test file' : "the program's entry file"}, ${file}, which every lane has to load. ` +
    (isTest ? 'Move' : 'Put the start-up code under `if (isMain()) { … }`, or move') +
    ` the ${noun} to a module of its own`;
  throw withCode(new Error(message), 'ERR_ENTRY_NOT_GUARDED');
}
