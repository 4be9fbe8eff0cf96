// The threads number a module's calls of `shared`, and check that the calls with one number stand in the same place.
import { send } from '../codec/send';
import { wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import { NativeFuture, State } from '../future/future';
import { placeOfDeclaration, type ModuleRef } from '../host/module-ref';
import { apartFromLoad } from '../host/top-level';
import { Declaration, recognise, type Mark } from '../loading/declaration';
import { evaluationOf } from '../loading/task-function';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { setMessageSize, setStarter } from '../native/fields';
import { Outcome } from '../native/protocol';
import { banTasks } from '../task/spawn';
import { blockThread } from '../waiting/wait';

const SUBJECT = { name: 'shared()' };
const counts = new WeakMap<object, number>();

/** Its lane may have to load this module, and would wait for the value. */
function startedWhileMaking(name: string): Error {
  const message =
    `Task "${name}" was started by the function that was given to shared(), which lanes may be waiting for. ` +
    'Make the value empty, and have tasks fill it afterwards';
  return withCode(new Error(message), 'ERR_SHARED_DECLARATION');
}

function outOfStep({ module }: Declaration, number: number): Error {
  const message =
    `Call ${number} of shared() in ${module.file} is not the same call on every thread. ` +
    'Call it at the top level of the module, and under no condition such as isMain()';
  return withCode(new Error(message), 'ERR_SHARED_DECLARATION');
}

function define(declared: Handle, make: () => unknown): void {
  const formerBan = banTasks(startedWhileMaking);
  try {
    send(SUBJECT, 'value', apartFromLoad(make));
    native.define(declared, Outcome.Value);
  } catch (error) {
    setMessageSize(0);
    native.define(declared, Outcome.Cancelled);
    throw error;
  } finally {
    banTasks(formerBan);
  }
}

function receive(declared: Handle): NativeFuture {
  setStarter(NO_HANDLE);
  const future = new NativeFuture(native.follow(declared), SUBJECT);
  future.observe();
  if (future.state === 'pending') blockThread(future);
  return future;
}

/**
 * One value for the whole program, declared at the top level of a module. `make` runs once, on the first thread that
 * loads the module, and starts no task. Every thread gets what it returned, as an argument would arrive: channels,
 * arenas, shared arrays and maps are the same objects everywhere.
 */
export function shared<T>(module: ModuleRef, make: () => T): T {
  const place = placeOfDeclaration(module, shared);
  if (typeof make !== 'function') throw wrongType('The second argument of shared()', 'a function that makes it', make);
  const declaration = new Declaration(place, make, undefined, shared);
  const evaluation = evaluationOf(declaration);
  const number = (counts.get(evaluation) ?? 0) + 1;
  counts.set(evaluation, number);
  for (;;) {
    const { handle, mark } = native.declare(`${number} ${place.module.url}`, JSON.stringify(declaration.mark));
    try {
      if (mark === undefined) define(handle, make);
      else if (!recognise({ ...(JSON.parse(mark) as Mark), index: 0, count: 1 }, [declaration]))
        throw outOfStep(declaration, number);
      // The maker also takes a copy, so that it does not matter which thread came first.
      const future = receive(handle);
      if (future.status === State.Fulfilled || future.failure !== Outcome.Cancelled) return future.unwrap() as T;
    } finally {
      native.release(handle);
    }
  }
}
