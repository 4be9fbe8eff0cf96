// What the codec knows of a class. It looks once, at the prototypes and at the source of their constructors.
import { isPlatformPrototype } from './platform';
import { findPrivateMembers, type PrivateMembers } from './private-members';
import { toReference } from './references';
import { webKindOf } from './web-objects';

/** How the instances of a copyable class are sent. */
export interface Copyable {
  /** The number by which any thread finds the declaration. */
  ensureId(): number;
  readonly prototype: object;
  readonly how: { save(value: object): unknown; load(saved: unknown): object } | undefined;
}

type Constructor = (abstract new () => object) & { prototype: unknown };

function constructorOf(prototype: object): Constructor | undefined {
  const found = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value as unknown;
  return typeof found === 'function' ? (found as Constructor) : undefined;
}

const sourceOf = (prototype: object): string => {
  const constructor = constructorOf(prototype);
  return constructor ? Function.prototype.toString.call(constructor) : '';
};

/** Of a class of V8's or of an addon's, in any realm. */
export const isNativePrototype = (prototype: object): boolean =>
  constructorOf(prototype)?.prototype === prototype &&
  /^function [^(]*\(\) \{ \[native code\] \}$/.test(sourceOf(prototype));

export const ownTagOf = (prototype: object): unknown =>
  Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;

const isBuiltIn = (prototype: object): boolean =>
  isNativePrototype(prototype) ||
  prototype === Buffer.prototype ||
  isPlatformPrototype(prototype) ||
  webKindOf(prototype) >= 0 ||
  ownTagOf(prototype) === 'DOMException';

export function chainFrom(prototype: object | null): object[] {
  const chain = [];
  for (let link = prototype; link; link = Object.getPrototypeOf(link) as object | null) chain.push(link);
  return chain;
}

export class Class {
  readonly name: string;
  /** It is not itself built in. */
  readonly isDerived: boolean;
  /** Its nearest built-in ancestor is another than Object. */
  readonly hasBuiltInBase: boolean;
  /** Of that ancestor, or -1. */
  readonly webKind: number;
  /** Its instances are no more than their properties, unless `hiddenState` says so. */
  readonly isOrdinary: boolean;
  // These are of the prototypes before the built-in one.
  readonly getters: string[];
  readonly hasMethods: boolean;
  readonly hasEnumerableMembers: boolean;
  readonly privateMembers: PrivateMembers;
  /** The sign that its instances have state which is not in their properties. */
  readonly hiddenState: string | undefined;
  copyable: Copyable | undefined = undefined;

  constructor(readonly prototype: object) {
    const chain = chainFrom(prototype);
    const base = chain.find(isBuiltIn);
    const own = base ? chain.slice(0, chain.indexOf(base)) : chain;
    this.name =
      chain.map((link) => constructorOf(link)?.name).find((name) => typeof name === 'string' && name) ?? 'Object';
    this.isDerived = own.length > 0;
    this.hasBuiltInBase = base !== undefined && Object.getPrototypeOf(base) !== null;
    this.webKind = base ? webKindOf(base) : -1;
    this.isOrdinary = !this.hasBuiltInBase && !(toReference in prototype) && !(Symbol.toStringTag in prototype);

    const members = own.flatMap((link) =>
      Reflect.ownKeys(link)
        .filter((key) => key !== 'constructor' && key !== '__proto__')
        .map((key) => ({ key, ...Object.getOwnPropertyDescriptor(link, key) })),
    );
    this.getters = [...new Set(members.flatMap(({ key, get }) => (get && typeof key === 'string' ? [key] : [])))];
    this.hasMethods = members.some(({ value }) => typeof value === 'function');
    this.hasEnumerableMembers = own.some((link) => Object.keys(link).length > 0);
    const found = own.map((link) => findPrivateMembers(sourceOf(link)));
    this.privateMembers = { fields: found.some(({ fields }) => fields), methods: found.some(({ methods }) => methods) };
    if (this.privateMembers.fields) this.hiddenState = 'its private fields';
    else if (this.getters.length > 0) this.hiddenState = `what its getter ${JSON.stringify(this.getters[0])} gives`;
    else if (members.some(({ key }) => key === 'toJSON')) this.hiddenState = 'what its toJSON() gives';
  }
}

const classes = new WeakMap<object, Class>();
let latest: Class | undefined;

export function classOf(prototype: object): Class {
  if (latest?.prototype === prototype) return latest;
  latest = classes.get(prototype);
  if (!latest) classes.set(prototype, (latest = new Class(prototype)));
  return latest;
}
