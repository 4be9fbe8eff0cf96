/** For so few objects, searching an array is faster than making a Set. */
const MOST_IN_ARRAY = 64;
/** A Set holds 2^24 members at most. */
const MOST_IN_PAGE = 2 ** 23;

/** Most messages repeat no object, and a Set tells in one look that one is new. So a Map is made at the first repeat. */
class Page {
  /** V8 would drop the code for pages at each collection that finds none. */
  static readonly example = new Page(0);

  private readonly members = new Set<object>();
  private numbers: Map<object, number> | undefined = undefined;
  /** Kept from the first truncation on, since a Map cannot be walked from its end. */
  private order: object[] | undefined = undefined;

  constructor(private readonly first: number) {}

  /** -1 for an object that is not in it. */
  numberOf(object: object): number {
    return this.numbered().get(object) ?? -1;
  }

  numberOrAdd(object: object): number {
    const { members, numbers } = this;
    if (numbers === undefined) {
      const { size } = members;
      return members.add(object).size > size ? -1 : this.numberOf(object);
    }
    const number = numbers.get(object);
    if (number !== undefined) return number;
    numbers.set(object, this.first + numbers.size);
    this.order?.push(object);
    return -1;
  }

  private numbered(): Map<object, number> {
    if (this.numbers) return this.numbers;
    const numbers = new Map<object, number>();
    for (const member of this.members) numbers.set(member, this.first + numbers.size);
    this.members.clear();
    return (this.numbers = numbers);
  }

  truncate(count: number): void {
    const numbers = this.numbered();
    this.order ??= [...numbers.keys()];
    for (const member of this.order.splice(count - this.first)) numbers.delete(member);
  }
}

/** Numbers the objects of a message in the order they are met, to keep cycles and repeats. */
export class SeenObjects {
  count = 0;
  /** Made anew for each message: storing a young object in an old array is slow. */
  private first: object[] | undefined = undefined;
  /** These repeat the first objects. */
  private pages: Page[] = [];

  /** The object's number if it has one. Otherwise it gets the next, and the result is -1. */
  numberOrAdd(object: object): number {
    const { count, first } = this;
    if (count >= MOST_IN_ARRAY) return this.numberOrAddInPage(object);
    if (first === undefined) {
      this.first = [object];
      this.count = 1;
      return -1;
    }
    const number = first.indexOf(object);
    if (number < 0) this.count = first.push(object);
    return number;
  }

  private numberOrAddInPage(object: object): number {
    const { count, pages } = this;
    if (pages.length * MOST_IN_PAGE <= count) this.addPage();
    let number = -1;
    for (let i = 0; number < 0 && i < pages.length - 1; i++) number = pages[i].numberOf(object);
    if (number < 0) number = pages[pages.length - 1].numberOrAdd(object);
    if (number < 0) this.count++;
    return number;
  }

  private addPage(): void {
    const page = new Page(this.pages.length * MOST_IN_PAGE);
    if (this.pages.push(page) === 1) for (const object of this.first ?? []) page.numberOrAdd(object);
  }

  /** Forgets the objects from number `count` on. */
  truncate(count: number): void {
    if (count === this.count) return;
    this.first = count === 0 ? undefined : this.first?.slice(0, count);
    if (this.pages.length > 0) {
      this.pages = count < MOST_IN_ARRAY ? [] : this.pages.slice(0, Math.ceil(count / MOST_IN_PAGE));
      this.pages.at(-1)?.truncate(count);
    }
    this.count = count;
  }
}
