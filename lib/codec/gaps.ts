// Places in decoded objects whose values come afterwards.
import { types } from 'node:util';

/** Stands in the place of a value until that is known. */
export class Gap {
  value: unknown = undefined;
  isFilled = false;

  fill(value: unknown): void {
    this.value = value;
    this.isFilled = true;
  }
}

const isFilled = (value: unknown): value is Gap => value instanceof Gap && value.isFilled;

export const filled = (value: unknown): unknown => (isFilled(value) ? value.value : value);

/** The fields of errors and of copyable instances, which need not be enumerable. */
export const definedKeys = new WeakMap<object, string[]>();

export function childrenOf(object: object): unknown[] {
  const children: unknown[] = ArrayBuffer.isView(object) ? [] : Object.values(object);
  for (const key of definedKeys.get(object) ?? []) children.push(Reflect.get(object, key));
  if (types.isMap(object)) Map.prototype.forEach.call(object, (value, key) => children.push(key, value));
  else if (types.isSet(object)) Set.prototype.forEach.call(object, (member) => children.push(member));
  return children;
}

/** Puts the values of the gaps that have been filled in their places. Maps and sets keep their order. */
export function closeGaps(object: object): void {
  if (!childrenOf(object).some(isFilled)) return;
  const fields = object as Record<string, unknown>;
  for (const key of [...(ArrayBuffer.isView(object) ? [] : Object.keys(object)), ...(definedKeys.get(object) ?? [])]) {
    if (isFilled(fields[key])) fields[key] = fields[key].value;
  }
  if (types.isMap(object)) {
    const entries = [...Map.prototype.entries.call(object)];
    Map.prototype.clear.call(object);
    for (const [key, value] of entries) Map.prototype.set.call(object, filled(key), filled(value));
  } else if (types.isSet(object)) {
    const members = [...Set.prototype.values.call(object)];
    Set.prototype.clear.call(object);
    for (const member of members) Set.prototype.add.call(object, filled(member));
  }
}
