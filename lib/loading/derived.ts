// Functions that the library makes from the user's, such as the producer of a stream. Any thread can make one
// again from its address, once it has loaded the parts.
import { TaskFunction, type AnyFunction } from './task-function';

type Wrapper = (...parts: AnyFunction[]) => AnyFunction;

const wrappers = new Map<string, Wrapper>();

export const wrap = (kind: string, parts: AnyFunction[]): AnyFunction => (wrappers.get(kind) as Wrapper)(...parts);

/** At the top level of a module. Returns what derives a function of this kind; `describe` names it. */
export function defineDerived(
  kind: string,
  wrapper: Wrapper,
): (parts: TaskFunction[], describe: () => string) => TaskFunction {
  wrappers.set(kind, wrapper);
  const made = new Map<string, TaskFunction>();
  return (parts, describe) => {
    const ids = parts.map((part) => part.ensureId());
    const key = ids.join();
    let derived = made.get(key);
    if (!derived) {
      const name = describe();
      made.set(key, (derived = new TaskFunction(() => ({ name, kind, parts: ids }))));
      const loaded = parts.flatMap(({ fn }) => fn ?? []);
      if (loaded.length === parts.length) derived.fn = wrapper(...loaded);
    }
    return derived;
  };
}
