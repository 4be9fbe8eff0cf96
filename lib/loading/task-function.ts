import { basename } from 'node:path';
import { types } from 'node:util';
import type { ModuleAddress } from '../host/module-ref';
import { native } from '../native/connection';
import { Trait } from '../native/protocol';
import { Declaration, identify, recognise, type Identity } from './declaration';
import { checkLanesMayLoad } from './is-main';
import { loadersOf, type Loaders } from './loaders';

export type AnyFunction = (...args: unknown[]) => unknown;

/** Tells any thread where a function of the user's is. */
export type Address = { name: string; module: ModuleAddress; loaders?: Loaders } & (
  { identity: Identity } | { specifier: string; exportName: string }
);

/** Tells it how to make one of the library's, from the functions with these ids. */
export interface Recipe {
  name: string;
  kind: string;
  parts: number[];
}

/** This thread's view of a function that tasks call. */
export class TaskFunction {
  /** The runtime's number for it, or -1 before its first use. */
  id = -1;
  /** Undefined until this thread has loaded it. */
  fn: AnyFunction | undefined = undefined;
  /** What this thread has told the runtime. */
  private traits = 0;
  private knownAddress: Address | Recipe | undefined = undefined;
  private knownName: string | undefined = undefined;
  private knownToBeNative: boolean | undefined = undefined;

  constructor(private readonly describe: () => Address | Recipe) {}

  get address(): Address | Recipe {
    return (this.knownAddress ??= this.describe());
  }

  get name(): string {
    return (this.knownName ??= this.isNative ? native.functionName(this.id) : this.address.name);
  }

  /** It has no address: it is known to every thread by its id alone. */
  get isNative(): boolean {
    return (this.knownToBeNative ??= this.id >= 0 && native.addressOf(this.id) === '');
  }

  ensureId(): number {
    return this.id < 0 ? this.register() : this.id;
  }

  private register(): number {
    const { address } = this;
    if ('identity' in address) checkLanesMayLoad(address.module.file, address.name);
    this.id = native.intern(JSON.stringify(address), address.name);
    const known = (byId[this.id] ??= this);
    if (this.fn) known.provide(this.fn);
    return this.id;
  }

  provide(fn: AnyFunction): void {
    this.fn = fn;
    if (types.isAsyncFunction(fn) && !types.isGeneratorFunction(fn)) this.learn(Trait.DeclaredAsync);
    native.markLoaded(this.id);
  }

  has(trait: Trait): boolean {
    return (this.traits & trait) !== 0;
  }

  learn(trait: Trait): void {
    if (this.has(trait)) return;
    this.traits |= trait;
    native.learn(this.id, trait);
  }
}

const byId: (TaskFunction | undefined)[] = [];

export function functionById(id: number): TaskFunction {
  let known = byId[id];
  if (!known) {
    known = byId[id] = new TaskFunction(() => JSON.parse(native.addressOf(id)) as Address | Recipe);
    known.id = id;
  }
  return known;
}

interface DeclaringModule {
  instance: object | undefined;
  loaders?: Loaders;
  functions: Map<Declaration, TaskFunction>;
}

const modules = new Map<string, DeclaringModule>();

function evaluationOf({ module, instance }: Declaration): DeclaringModule {
  let declaring = modules.get(module.url);
  // In a bundle, only some of the calls may be given the real `module`.
  if (!declaring || (instance && (declaring.instance ??= instance) !== instance)) {
    modules.set(module.url, (declaring = { instance, functions: new Map() }));
  }
  return declaring;
}

export function declareFunction(declaration: Declaration): TaskFunction {
  const { module } = declaration;
  const declaring = evaluationOf(declaration);
  const { functions } = declaring;
  const declared = new TaskFunction(() => {
    const identity = identify(declaration, [...functions.keys()]);
    const position = identity.sourcePositions.at(0) ?? [];
    const name = identity.name ?? (declaration.fn.name || [basename(module.file), ...position].join(':'));
    return { name, module, loaders: (declaring.loaders ??= loadersOf(module)), identity };
  });
  declared.fn = declaration.fn as AnyFunction;
  functions.set(declaration, declared);
  return declared;
}

export function importFunction(module: ModuleAddress, specifier: string, exportName: string): TaskFunction {
  const name = exportName === 'default' ? specifier : exportName;
  return new TaskFunction(() => ({ name, module, loaders: loadersOf(module, specifier), specifier, exportName }));
}

/** The function that this thread's copy of the module has declared with that identity. */
export function findDeclared(module: ModuleAddress, identity: Identity): TaskFunction | undefined {
  const functions = modules.get(module.url)?.functions;
  const declaration = functions && recognise(identity, [...functions.keys()]);
  return declaration && functions.get(declaration);
}
