import { basename } from 'node:path';
import { types } from 'node:util';
import type { ModuleAddress } from '../host/module-ref';
import { native } from '../native/connection';
import { Trait } from '../native/protocol';
import { Declaration, identify, recognise, type Identity } from './declaration';
import { checkLanesMayLoad } from './is-main';
import { loadersOf, type Loaders } from './loaders';

export type AnyFunction = (...args: unknown[]) => unknown;

/** What a declaration is of, for errors. */
export type Noun = 'task' | 'class';

/** Tells any thread where a function of the user's is. */
export type Address = { name: string; module: ModuleAddress; loaders?: Loaders } & (
  { identity: Identity; noun: Noun } | { specifier: string; exportName: string }
);

/** Tells it how to make one of the library's, from the functions with these ids. */
export interface Recipe {
  name: string;
  kind: string;
  parts: number[];
}

/** What has to be done before a call, once some other functions are loaded. */
export interface Preparation {
  readonly needs: TaskFunction[];
  finish(): void;
}

/** This thread's view of a function that tasks call. */
export class TaskFunction {
  /** The runtime's number for it, or -1 before its first use. */
  id = -1;
  private loaded: AnyFunction | undefined = undefined;
  private preparations: Preparation[] | undefined = undefined;
  /** What this thread has told the runtime. */
  private traits = 0;
  private knownAddress: Address | Recipe | undefined = undefined;
  private knownName: string | undefined = undefined;
  private knownToBeNative: boolean | undefined = undefined;

  constructor(private readonly describe: () => Address | Recipe) {}

  /** Undefined until this thread has loaded it, and all that the call in hand needs. */
  get fn(): AnyFunction | undefined {
    return this.preparations ? undefined : this.loaded;
  }

  set fn(fn: AnyFunction | undefined) {
    this.loaded = fn;
  }

  /** For the call that has just begun. What cannot be done at once is left to whoever next loads the function. */
  prepareCall(preparation: Preparation): void {
    if (this.fn && preparation.needs.every(({ fn }) => fn)) preparation.finish();
    else (this.preparations ??= []).push(preparation);
  }

  takePreparations(): Preparation[] {
    const { preparations = [] } = this;
    this.preparations = undefined;
    return preparations;
  }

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
    if ('identity' in address) checkLanesMayLoad(address.module.file, address.noun, address.name);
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

/** A thread can have an ES module twice: as `import` gives it, and as a hook has compiled it for `require`. */
const keyOf = (url: string, isCompiled: boolean | undefined): string => (isCompiled ? `compiled ${url}` : url);

/** The same object for all the declarations of one run of a module's code. */
export function evaluationOf({ module, instance }: Declaration): DeclaringModule {
  const key = keyOf(module.url, module.isCompiled);
  let declaring = modules.get(key);
  // In a bundle, only some of the calls may be given the real `module`.
  if (!declaring || (instance && (declaring.instance ??= instance) !== instance)) {
    modules.set(key, (declaring = { instance, functions: new Map() }));
  }
  return declaring;
}

export function declareFunction(declaration: Declaration, noun: Noun): TaskFunction {
  const { module } = declaration;
  const declaring = evaluationOf(declaration);
  const { functions } = declaring;
  const declared = new TaskFunction(() => {
    const identity = identify(declaration, [...functions.keys()]);
    const position = identity.sourcePositions.at(0) ?? [];
    const name = identity.name ?? (declaration.fn.name || [basename(module.file), ...position].join(':'));
    return { name, module, loaders: (declaring.loaders ??= loadersOf(module)), identity, noun };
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
  for (const isCompiled of [false, true]) {
    const functions = modules.get(keyOf(module.url, isCompiled))?.functions;
    const declaration = functions && recognise(identity, [...functions.keys()]);
    if (declaration) return functions.get(declaration);
  }
  return undefined;
}
