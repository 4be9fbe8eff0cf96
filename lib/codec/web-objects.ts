// Objects of the web's standards that structuredClone does not copy, though they are only text.

type Entries = [string, string][];

interface Kind {
  name: 'URL' | 'URLSearchParams' | 'Headers';
  contentsOf(value: never): string | Entries;
}

const KINDS: Kind[] = [
  { name: 'URL', contentsOf: (url: URL) => url.href },
  { name: 'URLSearchParams', contentsOf: (query: URLSearchParams) => [...query] },
  { name: 'Headers', contentsOf: (headers: Headers) => [...headers] },
];

/** Node loads the whole of fetch when Headers is first named, so that waits for an object that claims to be one. */
const classOf = ({ name }: Kind): (new (contents: unknown) => object) | undefined =>
  (globalThis as unknown as Record<string, new (contents: unknown) => object>)[name];

/** -1 for the prototype of any other class. */
export function webKindOf(prototype: object): number {
  const tag = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value as unknown;
  return KINDS.findIndex((kind) => kind.name === tag && classOf(kind)?.prototype === prototype);
}

export const contentsOfWebObject = (kind: number, value: object): string =>
  JSON.stringify(KINDS[kind].contentsOf(value as never));

export function makeWebObject(kind: number, contents: string): object {
  const WebClass = classOf(KINDS[kind]);
  if (!WebClass) throw new TypeError(`A ${KINDS[kind].name} has arrived on a thread that has no such class`);
  return new WebClass(JSON.parse(contents));
}
