// Lanes run an arena's observers as tasks of their own. This is the rest: adding one, and running them
// on a thread that enters through `execute`.
import { send } from './codec/encode';
import { observerFailure, warnOfObserver } from './errors';
import { requireFunction } from './lane/modules';
import type { Handle } from './native/addon';
import { native } from './native/connection';
import { checkOptions } from './options';
import { TaskDefinition, notATask, notJavaScript, type Task } from './task';
import { functionById } from './task-function';

export interface ArenaObserver {
  onEntry?: Task<[]>;
  onExit?: Task<[]>;
}

function checkTask(value: unknown): void {
  if (!(value instanceof TaskDefinition)) throw notATask(value);
  if (value.source.isNative) throw notJavaScript(value, 'be an observer, which prepares a lane');
}

/** @internal Returns the observer's number. */
export function addObserver(arena: Handle, observer: ArenaObserver): number {
  checkOptions('observe()', observer, { onEntry: checkTask, onExit: checkTask });
  const [onEntry, onExit] = [observer.onEntry, observer.onExit].map((task) =>
    (task as TaskDefinition | undefined)?.source.ensureId(),
  );
  send({ name: 'observe()' }, 'arguments', []);
  return native.addObserver(arena, onEntry, onExit);
}

function call(functionId: number): void {
  if (functionId < 0) return;
  const source = functionById(functionId);
  const report = (error: unknown): void => warnOfObserver(observerFailure(source.name, error));
  try {
    Promise.resolve(requireFunction(source)()).catch(report);
  } catch (error) {
    report(error);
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
