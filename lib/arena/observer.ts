// Lanes run an arena's observers as tasks of their own. This is the rest: adding one, and running them
// on a thread that enters through `execute`.
import { decodeShelved } from '../codec/decode';
import { checkOptions } from '../errors/checks';
import { observerFailure, warnOfObserver } from '../errors/classes';
import { requireFunction } from '../loading/modules';
import { functionById } from '../loading/task-function';
import type { Chore, Handle } from '../native/addon';
import { native } from '../native/connection';
import type { Task } from '../task/task';
import { checkChore, withChores } from './chore';

/** The tasks that `arena.observe` runs. That can be often, so keep both cheap. */
export interface ArenaObserver {
  /** Runs on a thread before its first task of the arena. */
  onEntry?: Task<[]>;
  /** Runs on a thread when it has run out of work there, or the observer has been disposed of. */
  onExit?: Task<[]>;
}

/** @internal Returns the observer's number. */
export function addObserver(arena: Handle, observer: ArenaObserver): number {
  checkOptions('observe()', observer, { onEntry: checkChore, onExit: checkChore });
  return withChores([observer.onEntry, observer.onExit], (onEntry, onExit) =>
    native.addObserver(arena, onEntry, onExit),
  );
}

function call(chore: Chore | undefined): void {
  if (!chore) return;
  const [functionId, shelf] = chore;
  const source = functionById(functionId);
  const report = (error: unknown): void => warnOfObserver(observerFailure(source.name, error));
  try {
    const [args] = decodeShelved(shelf, 0, 1, true) as [unknown[]];
    Promise.resolve(requireFunction(source)(...args)).catch(report);
  } catch (error) {
    report(error);
  } finally {
    native.release(shelf);
  }
}

/** @internal Runs each `onEntry`, and returns what runs each `onExit`. */
export function enterObservers(arena: Handle): () => void {
  const observers = native.observersOf(arena);
  for (const [onEntry] of observers) call(onEntry);
  return () => {
    for (const [, onExit] of observers.reverse()) call(onExit);
  };
}
