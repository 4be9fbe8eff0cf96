// A module that starts one of its own tasks as it loads would do so again on the lane that loads it for that task, and
// so on through every lane. The first lane refuses.
import { withCode } from '../errors/classes';
import { modulesBeingLoaded, whileImporting } from '../host/top-level';
import { functionById, type TaskFunction } from './task-function';

function modulesOf({ address }: TaskFunction): string[] {
  if ('parts' in address)
    return address.parts
      .map(functionById)
      .filter(({ isNative }) => !isNative)
      .flatMap(modulesOf);
  return ['specifier' in address ? `${address.specifier} from ${address.module.file}` : address.module.file];
}

export function whileLoading<T>(source: TaskFunction, load: (source: TaskFunction) => Promise<T>): Promise<T> {
  return whileImporting(modulesOf(source), () => load(source));
}

export function checkIsNotLoading(source: TaskFunction): void {
  const modules = modulesBeingLoaded();
  const own = modules && !source.isNative && modulesOf(source).find((module) => modules.includes(module));
  if (!own) return;
  const message =
    `Task "${source.name}" was started while a lane was loading its module, ${own}, which every lane has to do first. ` +
    'Start it under `if (isMain()) { … }`, or declare it in a module of its own';
  throw withCode(new Error(message), 'ERR_ENTRY_NOT_GUARDED');
}
