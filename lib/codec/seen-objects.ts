/** For so few objects, searching an array is faster than making a Map. */
const MOST_IN_ARRAY = 16;

/** Numbers the objects of a message in the order they are met, to keep cycles and repeats. */
export class SeenObjects {
  count = 0;
  private readonly first = new Array<object | undefined>(MOST_IN_ARRAY).fill(undefined);
  /** Several, because a Map holds 2^24 entries at most. */
  private rest: Map<object, number>[] = [];

  /** The object's number if it has one. Otherwise it gets the next, and the result is -1. */
  numberOrAdd(object: object): number {
    const { count, first } = this;
    for (let i = Math.min(count, MOST_IN_ARRAY) - 1; i >= 0; i--) if (first[i] === object) return i;
    if (count < MOST_IN_ARRAY) {
      first[count] = object;
    } else {
      for (const map of this.rest) {
        const number = map.get(object);
        if (number !== undefined) return number;
      }
      (this.rest[count >> 23] ??= new Map()).set(object, count);
    }
    this.count++;
    return -1;
  }

  /** Forgets the objects from number `count` on. */
  truncate(count: number): void {
    if (count === this.count) return;
    for (let i = count; i < Math.min(this.count, MOST_IN_ARRAY); i++) this.first[i] = undefined;
    if (this.count > MOST_IN_ARRAY) {
      if (count <= MOST_IN_ARRAY) this.rest = [];
      for (const map of this.rest) for (const [object, number] of map) if (number >= count) map.delete(object);
    }
    this.count = count;
  }
}
