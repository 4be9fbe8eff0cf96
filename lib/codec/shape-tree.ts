// Finds an object's shape by its keys. The tree grows by one branch for each object that it does not know, so
// objects that are used as dictionaries cost one step each, and never get a shape.
import { MOST_SHAPES, Shape } from './shape';

const MOST_KEYS = 64;
const LONGEST_KEY = 128;
/** With more, the tree is grown anew. */
const MOST_BRANCHES = 4096;
/** An object that comes only a few times is cheaper without a shape. */
const SIGHTINGS_BEFORE_SHAPE = 8;
/** Well under what a reader keeps, which would otherwise have to learn them again from every message. */
const MOST_SHAPES_IN_TREE = MOST_SHAPES / 2;
/** After so many objects that a full tree has given no shape, it is grown anew. */
const MOST_TURNED_AWAY = 200_000;

/** An object's shape, or its own enumerable keys until such keys have come often. */
export type Layout = Shape | string[];

/** The layout of every object that has none. */
export const NO_KEYS: Layout = [];

class Branch {
  shape: Shape | undefined = undefined;
  sightings = 0;
  /** The branch that was last taken from here. */
  likely: Branch | undefined = undefined;
  /** All that lead from here, once there are several. */
  all: Map<string, Branch> | undefined = undefined;
  readonly depth: number;

  constructor(
    readonly key = '',
    readonly parent?: Branch,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }
}

let root = new Branch();
let branches = 0;
let shapes = 0;
let turnedAway = 0;

function growAnew(): void {
  root = new Branch();
  branches = shapes = turnedAway = 0;
}

function keysUpTo(branch: Branch): string[] {
  const keys = new Array<string>(branch.depth);
  for (let link = branch; link.parent; link = link.parent) keys[link.depth - 1] = link.key;
  return keys;
}

function grow(from: Branch, key: string): void {
  if (key.length > LONGEST_KEY || from.depth === MOST_KEYS) return;
  const branch = new Branch(key, from);
  if (from.likely) (from.all ??= new Map([[from.likely.key, from.likely]])).set(key, branch);
  from.likely = branch;
  if (++branches === MOST_BRANCHES) growAnew();
}

/** Undefined the first time that `key` follows the keys so far. */
function follow(from: Branch, key: string): Branch | undefined {
  const { likely } = from;
  if (likely !== undefined && likely.key === key) return likely;
  const next = from.all?.get(key);
  if (next) from.likely = next;
  else grow(from, key);
  return next;
}

function layoutAt(branch: Branch): Layout {
  if (branch.shape) return branch.shape;
  if (branch.depth === 0) return NO_KEYS;
  const keys = keysUpTo(branch);
  if (++branch.sightings < SIGHTINGS_BEFORE_SHAPE) return keys;
  if (shapes < MOST_SHAPES_IN_TREE) {
    shapes++;
    return (branch.shape = Shape.of(keys));
  }
  if (++turnedAway === MOST_TURNED_AWAY) growAnew();
  return keys;
}

/** For any object. */
export function layoutOf(object: object): Layout {
  const keys = Object.keys(object);
  let branch: Branch | undefined = root;
  for (let i = 0; branch && i < keys.length; i++) branch = follow(branch, keys[i]);
  return branch ? layoutAt(branch) : keys;
}

/** The same, and faster if it inherits no enumerable key: V8 then walks its keys without making a list of them. */
export function layoutOfPlain(object: object): Layout {
  let branch = root;
  let keys: string[] | undefined;
  for (const key in object) {
    if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
    const next = keys ? undefined : follow(branch, key);
    if (next) branch = next;
    else (keys ??= keysUpTo(branch)).push(key);
  }
  return keys ?? layoutAt(branch);
}
