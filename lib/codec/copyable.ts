// A copyable class is declared as a task's function is, so any thread finds it, and loads its module, in the same way.
import { checkOptions, ofType, wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import type { Caller } from '../host/call-stack';
import { placeOfDeclaration, type ModuleRef } from '../host/module-ref';
import { Declaration, type Identity } from '../loading/declaration';
import { requireFunction } from '../loading/modules';
import { declareFunction, findDeclared, functionById, type Address, type TaskFunction } from '../loading/task-function';
import { classOf, type Copyable } from './classes';

const declared = new WeakMap<TaskFunction, Copyable>();
/** By the numbers that messages have given. */
const found = new Map<number, Copyable>();

function checkHow(how: object): void {
  checkOptions('copyable()', how, { save: ofType('function'), load: ofType('function') });
  for (const name of ['save', 'load']) ofType('function')(Reflect.get(how, name), `The option ${name} of copyable()`);
}

/**
 * Lets instances of a class cross threads as instances. Call it at the top level of a module; a thread that
 * receives one loads that module if it must. Without `how`, own fields are copied and the prototype is restored,
 * which is refused here, not later, for a class with private members. Errors need no `how`. The class may be a
 * package's. Returns the class.
 */
export function copyable<C extends abstract new (...args: never) => object, Saved>(
  module: ModuleRef,
  type: C,
  how?: { save(value: InstanceType<C>): Saved; load(saved: Saved): InstanceType<C> },
): C {
  const place = placeOfDeclaration(module, copyable);
  const prototype: unknown = typeof type === 'function' ? type.prototype : undefined;
  if (typeof prototype !== 'object' || !prototype || prototype === Object.prototype || prototype === Array.prototype) {
    throw wrongType('The second argument of copyable()', 'a class other than Object and Array', type);
  }
  const known = classOf(prototype);
  if (how !== undefined) {
    checkHow(how);
  } else if (known.privateMembers.fields || known.privateMembers.methods) {
    const message =
      `${known.name} has private members, which only its constructor can give an object. Say how to copy it:\n` +
      `  copyable(import.meta, ${known.name}, { save: (value) => …, load: (saved) => new ${known.name}(…) });`;
    throw withCode(new TypeError(message), 'ERR_NOT_COPYABLE');
  }
  // Some compilers put an underscore before the name of a class.
  const name = known.name.replace(/^_+/, '');
  const source = declareFunction(new Declaration(place, type as unknown as Caller, name, copyable), 'class');
  const made: Copyable = { ensureId: () => source.ensureId(), prototype, how };
  declared.set(source, made);
  known.copyable ??= made;
  // This may be a better match than one that `require` has compiled.
  found.clear();
  return type;
}

function notLoaded({ name, module }: Address, cause: unknown): unknown {
  if ((cause as NodeJS.ErrnoException | undefined)?.code === 'ERR_TASK_NOT_FOUND') return cause;
  const message =
    `An instance of ${name} has arrived, and this thread could not require ${module.file}, which makes it copyable: ` +
    `${String((cause as Partial<Error> | undefined)?.message)}\nImport that module in the one that receives the instance`;
  return withCode(new Error(message, { cause }), 'ERR_CLASS_NOT_LOADED');
}

function find(id: number): Copyable {
  const source = functionById(id);
  const address = source.address as Address & { identity: Identity };
  try {
    requireFunction(source);
  } catch (error) {
    throw notLoaded(address, error);
  }
  return (declared.get(source) ?? declared.get(findDeclared(address.module, address.identity) ?? source)) as Copyable;
}

/** Loads its module, if this thread has not. */
export function requireCopyable(id: number): Copyable {
  let known = found.get(id);
  if (!known) {
    known = find(id);
    found.set(id, known);
  }
  return known;
}
