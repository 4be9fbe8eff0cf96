/** For so few objects, searching an array is faster than making a Set. */
const MOST_IN_ARRAY = 16;
/** A Set holds 2^24 members at most. */
const MOST_IN_PAGE = 2 ** 23;

/** Most messages repeat no object. So a Set tells in one look that an object is new, and numbers are found on demand. */
class Page {
  readonly members = new Set<object>();
  private readonly numbers = new Map<object, number>();
  /** It is never run to its end, and so also sees the members that are added later. */
  private readonly unnumbered = this.members.values();

  constructor(private readonly first: number) {}

  numberOf(member: object): number {
    const { numbers } = this;
    for (;;) {
      const number = numbers.get(member);
      if (number !== undefined) return number;
      numbers.set(this.unnumbered.next().value as object, this.first + numbers.size);
    }
  }

  truncate(count: number): void {
    let number = this.first;
    for (const member of this.members) {
      if (number++ < count) continue;
      this.members.delete(member);
      this.numbers.delete(member);
    }
  }
}

/** Numbers the objects of a message in the order they are met, to keep cycles and repeats. */
export class SeenObjects {
  count = 0;
  private readonly first = new Array<object | undefined>(MOST_IN_ARRAY).fill(undefined);
  /** These repeat the first objects. */
  private pages: Page[] = [];

  /** The object's number if it has one. Otherwise it gets the next, and the result is -1. */
  numberOrAdd(object: object): number {
    const { count, first } = this;
    if (count >= MOST_IN_ARRAY) return this.numberOrAddInPage(object);
    for (let i = count - 1; i >= 0; i--) if (first[i] === object) return i;
    first[this.count++] = object;
    return -1;
  }

  private numberOrAddInPage(object: object): number {
    const { count, pages } = this;
    if (pages.length * MOST_IN_PAGE <= count) this.addPage();
    for (let i = 0; i < pages.length - 1; i++) if (pages[i].members.has(object)) return pages[i].numberOf(object);
    const page = pages[pages.length - 1];
    const { size } = page.members;
    if (page.members.add(object).size === size) return page.numberOf(object);
    this.count++;
    return -1;
  }

  private addPage(): void {
    const page = new Page(this.pages.length * MOST_IN_PAGE);
    if (this.pages.push(page) === 1) for (const object of this.first) page.members.add(object as object);
  }

  /** Forgets the objects from number `count` on. */
  truncate(count: number): void {
    if (count === this.count) return;
    for (let i = count; i < Math.min(this.count, MOST_IN_ARRAY); i++) this.first[i] = undefined;
    if (this.pages.length > 0) {
      this.pages = count < MOST_IN_ARRAY ? [] : this.pages.slice(0, Math.ceil(count / MOST_IN_PAGE));
      this.pages.at(-1)?.truncate(count);
    }
    this.count = count;
  }
}
