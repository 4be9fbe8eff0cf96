// Finds an object's shape by its keys. The tree grows by one branch for each object that it does not know, so
// objects that are used as dictionaries cost one step each, and never get a shape.
import { Shape } from './shape';

const MOST_KEYS = 64;
const LONGEST_KEY = 128;
/** With more, the tree is grown anew. */
const MOST_BRANCHES = 4096;
/** An object that comes only a few times is cheaper without a shape. */
const SIGHTINGS_BEFORE_SHAPE = 8;

class Branch {
  shape: Shape | undefined = undefined;
  sightings = 0;
  /** The branch that was last taken from here. */
  likely: Branch | undefined = undefined;
  /** All that lead from here, once there are several. */
  all: Map<string, Branch> | undefined = undefined;

  constructor(readonly key: string) {}
}

let root = new Branch('');
let branches = 0;

function grow(from: Branch, key: string): void {
  if (key.length > LONGEST_KEY) return;
  const branch = new Branch(key);
  if (from.likely) (from.all ??= new Map([[from.likely.key, from.likely]])).set(key, branch);
  from.likely = branch;
  if (++branches < MOST_BRANCHES) return;
  root = new Branch('');
  branches = 0;
}

/** Undefined until such keys have come often. */
export function findShape(keys: string[]): Shape | undefined {
  if (keys.length > MOST_KEYS) return undefined;
  let branch = root;
  for (let i = 0; i < keys.length; i++) {
    let next = branch.likely;
    if (next === undefined || next.key !== keys[i]) {
      next = branch.all?.get(keys[i]);
      if (next === undefined) {
        grow(branch, keys[i]);
        return undefined;
      }
      branch.likely = next;
    }
    branch = next;
  }
  if (branch.shape === undefined && ++branch.sightings >= SIGHTINGS_BEFORE_SHAPE) branch.shape = Shape.of(keys);
  return branch.shape;
}
