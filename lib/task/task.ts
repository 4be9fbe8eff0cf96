import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { abortSignal, checkOptions, milliseconds, ofType, show, wrongType, type Check } from '../errors/checks';
import { withCode } from '../errors/classes';
import type { Future } from '../future/future';
import { addressOfImporter, placeOfDeclaration, type ModuleRef } from '../host/module-ref';
import { Declaration } from '../loading/declaration';
import { requireFunction } from '../loading/modules';
import { declareFunction, functionById, importFunction, type TaskFunction } from '../loading/task-function';
import { TaskFlag } from '../native/protocol';
import { Bound } from './bound';

/** The options of `task` and `with`. Times are in milliseconds. */
export interface TaskOptions {
  /** Shown in errors. Default: the function's name, else file and position. */
  name?: string;
  /** Cancels the task with a TimeoutError this long after it starts; time without a slot is free. */
  timeout?: number;
  /** Cancels the task when it aborts. */
  signal?: AbortSignal;
  /** How long a cancelled task may go on before it is stopped by force. Default 1000; 100 after a timeout. */
  grace?: number;
  /** Lets the task outlive the task that starts it, as a producer whose channel is returned must. */
  detached?: boolean;
  /** Gives an async task a lane to itself, so that it may `wait` and shares no other task's fate. */
  dedicated?: boolean;
}

declare const declaredWithTask: unique symbol;

/** A function that any thread can find by its module. */
export interface Task<A extends unknown[] = never, R = unknown> {
  readonly [declaredWithTask]: (...args: A) => R;
  /** The same task with other options: `spawn(hash.with({ timeout: 500 }), password)`. */
  with(options: TaskOptions): Task<A, R>;
}

/** A task's arguments. A future may stand for any of them, and the task starts once that has its value. */
export type Args<A extends unknown[]> = { [K in keyof A]: A[K] | Future<A[K]> };

const PARTIAL = { name: 'partial()' };

/** @internal arena.ts adds its option, as it does to the type. */
export const OPTION_CHECKS = {
  name: ofType('string'),
  timeout: milliseconds,
  signal: abortSignal,
  grace: milliseconds,
  detached: ofType('boolean'),
  dedicated: ofType('boolean'),
} as Record<keyof TaskOptions, Check>;

/** @internal */
export class TaskDefinition {
  readonly flags: number;
  /** It has options that the flags do not hold. */
  readonly hasDetails: boolean;

  constructor(
    readonly source: TaskFunction,
    readonly options: TaskOptions,
    /** The arguments that `partial` has filled in. Those of a JavaScript task are Bound. */
    readonly leading: readonly unknown[] = [],
    moreFlags = 0,
  ) {
    const { name, timeout, signal, grace, detached, dedicated, arena } = options;
    this.flags =
      moreFlags |
      (detached ? TaskFlag.Detached : 0) |
      (dedicated ? TaskFlag.Dedicated : 0) |
      (timeout === undefined ? 0 : TaskFlag.HasTimeout) |
      (signal ? TaskFlag.HasSignal : 0);
    this.hasDetails = (name ?? timeout ?? signal ?? grace ?? arena) !== undefined;
  }

  get name(): string {
    return this.options.name ?? this.source.name;
  }

  get isPlain(): boolean {
    return this.flags === 0 && !this.hasDetails && this.leading.length === 0;
  }

  get fn(): unknown {
    return this.source.fn ?? (this.source.isNative ? undefined : requireFunction(this.source));
  }

  with(options: TaskOptions): TaskDefinition {
    checkOptions('with()', options, OPTION_CHECKS);
    return new TaskDefinition(this.source, { ...this.options, ...options }, this.leading);
  }

  [toReference](): Reference {
    if (this.isPlain) return { kind: ReferenceKind.Task, data: this.source.ensureId() };
    const leading = this.leading.map((value) => (value instanceof Bound ? value.unopened : value));
    return { kind: ReferenceKind.Task, data: [this.source.ensureId(), this.options, ...leading] };
  }
}

revivers[ReferenceKind.Task] = (_, data) => {
  if (typeof data === 'number') return new TaskDefinition(functionById(data), {});
  const [id, options, ...leading] = data as [number, TaskOptions, ...unknown[]];
  for (const value of leading) if (value instanceof Bound) value.releaseWhenCollected();
  return new TaskDefinition(functionById(id), options, leading);
};

/** @internal */
export function notJavaScript(task: TaskDefinition, refused: string): TypeError {
  return withCode(new TypeError(`"${task.name}" is a native task, so it cannot ${refused}`), 'ERR_INVALID_ARG_TYPE');
}

function ofAnotherCopy(): TypeError {
  const message =
    `This task was declared with another copy of green-arena than ${__filename}. ` +
    'Start it with the copy that declared it, or have both packages share one (`npm dedupe`)';
  return withCode(new TypeError(message), 'ERR_NOT_A_TASK');
}

/** @internal */
export function definitionOf(task: unknown): TaskDefinition {
  if (task instanceof TaskDefinition) return task;
  throw notATask(task);
}

function notATask(value: unknown): TypeError {
  if ((value as { constructor?: { name: string } } | null | undefined)?.constructor?.name === TaskDefinition.name)
    return ofAnotherCopy();
  const name = typeof value === 'function' && /^[\w$]+$/.test(value.name) ? value.name : 'work';
  const message =
    `${show(value)} is not a task, so other threads cannot find it. Declare it at the top level of a module:\n` +
    `  export const ${name} = task(import.meta, (…) => …); // \`module\` in CommonJS`;
  return withCode(new TypeError(message), 'ERR_NOT_A_TASK');
}

/**
 * Declares a task at the top level of a module. Lanes load the same module, so the function sees its
 * imports and its own lane's copy of module state. A task is not callable, so that it cannot run on the
 * main thread by mistake; `fn` is the plain function.
 */
export function task<A extends unknown[], R>(
  module: ModuleRef,
  fn: (...args: A) => R,
  options: TaskOptions = {},
): Task<A, R> & { readonly fn: (...args: A) => R } {
  const place = placeOfDeclaration(module, task);
  if (typeof fn !== 'function') throw wrongType('The second argument of task()', 'a function', fn);
  checkOptions('task()', options, OPTION_CHECKS);
  const { name, ...rest } = options;
  const source = declareFunction(new Declaration(place, fn, name, task), 'task');
  return new TaskDefinition(source, rest) as never;
}

/**
 * The task with its first argument filled in. The value is copied now, and sent to each lane once, not with each
 * call. The tasks on one lane share that lane's copy.
 */
export function partial<C, A extends unknown[], R>(task: Task<[C, ...A], R>, value: C): Task<A, R> {
  if (arguments.length > 2) {
    const message = 'partial() fills in one argument. For more, write partial(partial(task, first), second)';
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  const { source, options, leading } = definitionOf(task);
  // A native task takes only values that cost nothing to send again.
  const filled = source.isNative ? value : Bound.of(PARTIAL, 'value', value).releaseWhenCollected();
  return new TaskDefinition(source, options, [...leading, filled]) as never;
}

/** A task from a plain export of any module, which only lanes load: a package, an existing worker file. */
export function importTask<F extends (...args: never) => unknown = (...args: unknown[]) => unknown>(
  from: ModuleRef,
  specifier: string,
  exportName = 'default',
): Task<Parameters<F>, ReturnType<F>> {
  const module = addressOfImporter(from, importTask);
  ofType('string')(specifier, 'The specifier of importTask()');
  ofType('string')(exportName, 'The export name of importTask()');
  return new TaskDefinition(importFunction(module, specifier, exportName), {}) as never;
}
