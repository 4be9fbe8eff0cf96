// Tasks that a thread runs for itself: an arena's setup, and its observers.
import type { Chore } from '../native/addon';
import { Bound } from '../task/bound';
import { definitionOf, notJavaScript } from '../task/task';

export function checkChore(value: unknown): void {
  const task = definitionOf(value);
  if (task.source.isNative) throw notJavaScript(task, 'be a setup or an observer, which prepare a lane');
}

/** Calls `use` with the tasks, each of which may be undefined, in the form that the addon takes. */
export function withChores<R>(tasks: unknown[], use: (...chores: (Chore | undefined)[]) => R): R {
  const lists: Bound[] = [];
  const toChore = (given: unknown): Chore => {
    const task = definitionOf(given);
    const functionId = task.source.ensureId();
    const list = Bound.of(task, 'arguments', [...task.leading]);
    lists.push(list);
    return [functionId, list.shelf];
  };
  try {
    return use(...tasks.map((task) => (task === undefined ? undefined : toChore(task))));
  } finally {
    for (const list of lists) list.release();
  }
}
