import { isThenable } from '../future/thenable';
import type { AnyFunction } from '../loading/task-function';
import type { Steps } from './calls';

/** The result of a part for which the body was not called. */
export const NOTHING = Symbol('nothing');

/** For sending what may be NOTHING. */
export const box = (value: unknown): unknown[] => (value === NOTHING ? [] : [value]);
export const unbox = (boxed: unknown): unknown => ((boxed as unknown[]).length > 0 ? (boxed as unknown[])[0] : NOTHING);

/** The results for neighbouring parts of a range. They are combined as a binary counter carries, which keeps the tree shallow. */
export class Parts {
  private readonly parts: { length: number; value: unknown }[] = [];

  constructor(private readonly combine: AnyFunction) {}

  /** `length` is in indexes, or in grains. */
  add(length: number, value: unknown): void {
    this.parts.push({ length, value });
  }

  get canMerge(): boolean {
    const { parts } = this;
    return parts.length > 1 && parts[parts.length - 1].length >= parts[parts.length - 2].length;
  }

  /** With `all`, it returns the whole result. */
  *merge(all: boolean): Steps<unknown> {
    const { parts, combine } = this;
    while (all ? parts.length > 1 : this.canMerge) {
      const [right] = parts.splice(-1);
      const left = parts[parts.length - 1];
      if (left.value === NOTHING) {
        left.value = right.value;
      } else if (right.value !== NOTHING) {
        const result = combine(left.value, right.value);
        left.value = isThenable(result) ? yield result : result;
      }
      left.length += right.length;
    }
    return parts[0].value;
  }
}
