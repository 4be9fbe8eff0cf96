import { ReferenceKind, revivers, toReference, type Reference } from './codec/references';
import { Declaration } from './declaration';
import { withCode } from './errors';
import type { Future } from './future';
import { addressOfModule, type ModuleRef } from './module-ref';
import { TaskFlag } from './native/protocol';
import { abortSignal, checkOptions, milliseconds, ofType, show, wrongType } from './options';
import { TaskFunction, declareFunction, functionById } from './task-function';

export interface TaskOptions {
  /** Shown in errors. Default: the function's name, else file and position. */
  name?: string;
  /** Cancels the task with a TimeoutError this long after it starts; time in the queue is free. */
  timeout?: number;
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

export type Args<A extends unknown[]> = { [K in keyof A]: A[K] | Future<A[K]> };

const OPTION_CHECKS = {
  name: ofType('string'),
  timeout: milliseconds,
  signal: abortSignal,
  grace: milliseconds,
  detached: ofType('boolean'),
  dedicated: ofType('boolean'),
};

/** @internal */
export class TaskDefinition {
  readonly flags: number;
  /** It has options that the flags do not hold. */
  readonly hasDetails: boolean;

  constructor(
    readonly source: TaskFunction,
    readonly options: TaskOptions,
    moreFlags = 0,
  ) {
    const { name, timeout, signal, grace, detached, dedicated } = options;
    this.flags =
      moreFlags |
      (detached ? TaskFlag.Detached : 0) |
      (dedicated ? TaskFlag.Dedicated : 0) |
      (timeout === undefined ? 0 : TaskFlag.HasTimeout) |
      (signal ? TaskFlag.HasSignal : 0);
    this.hasDetails = (name ?? timeout ?? signal ?? grace) !== undefined;
  }

  get name(): string {
    return this.options.name ?? this.source.name;
  }

  get fn(): unknown {
    return this.source.fn;
  }

  with(options: TaskOptions): TaskDefinition {
    checkOptions('with()', options, OPTION_CHECKS);
    return new TaskDefinition(this.source, { ...this.options, ...options });
  }

  /** A stream that nobody reads would otherwise keep the process alive for ever. */
  asProducer(): TaskDefinition {
    if (this.source.isNative) throw notJavaScript(this, 'be a stream. Give it a Channel to send into');
    return new TaskDefinition(this.source.producer, this.options, TaskFlag.Background);
  }

  [toReference](): Reference {
    return { kind: ReferenceKind.Task, data: [this.source.ensureId(), this.options] };
  }
}

revivers[ReferenceKind.Task] = (_, data) => {
  const [id, options] = data as [number, TaskOptions];
  return new TaskDefinition(functionById(id), options);
};

/** @internal */
export function notJavaScript(task: TaskDefinition, refused: string): TypeError {
  return withCode(new TypeError(`"${task.name}" is a native task, so it cannot ${refused}`), 'ERR_INVALID_ARG_TYPE');
}

/** @internal */
export function notATask(value: unknown): TypeError {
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
  const address = addressOfModule(module, 'task()');
  if (typeof fn !== 'function') throw wrongType('The second argument of task()', 'a function', fn);
  checkOptions('task()', options, OPTION_CHECKS);
  const { name, ...rest } = options;
  const source = declareFunction(
    address,
    'exports' in module ? module : undefined,
    new Declaration(address, fn, name, task),
  );
  return new TaskDefinition(source, rest) as never;
}

/** A task from a plain export of any module, which only lanes load: a package, an existing worker file. */
export function importTask<F extends (...args: never) => unknown = (...args: unknown[]) => unknown>(
  from: ModuleRef,
  specifier: string,
  exportName = 'default',
): Task<Parameters<F>, ReturnType<F>> {
  const module = addressOfModule(from, 'importTask()');
  ofType('string')(specifier, 'The specifier of importTask()');
  ofType('string')(exportName, 'The export name of importTask()');
  const name = exportName === 'default' ? specifier : exportName;
  return new TaskDefinition(new TaskFunction(() => ({ name, module, specifier, exportName })), {}) as never;
}
