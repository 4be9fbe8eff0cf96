const CHUNK_BITS = 10;
const CHUNK = 2 ** CHUNK_BITS;

/**
 * The objects that a reader has made, numbered as the writer did. They are kept in chunks: one growing array would
 * leave twice its size in garbage, and each collection that this brings on has to move the objects.
 */
export class MadeObjects {
  count = 0;
  private latest: object[] = [];
  private full: object[][] | undefined = undefined;

  add(object: object): void {
    const index = this.count++ & (CHUNK - 1);
    if (index === 0) this.beginChunk(object);
    else this.latest[index] = object;
  }

  private beginChunk(object: object): void {
    if (this.count === 1) {
      this.latest = [object];
      return;
    }
    const chunk = this.latest.slice();
    (this.full ??= []).push(this.latest);
    chunk[0] = object;
    this.latest = chunk;
  }

  at(number: number): object | undefined {
    return (this.full?.[number >> CHUNK_BITS] ?? this.latest)[number & (CHUNK - 1)];
  }

  from(first: number): object[] {
    return Array.from({ length: this.count - first }, (_, i) => this.at(first + i) as object);
  }

  clear(): void {
    if (this.count === 0) return;
    this.count = 0;
    this.latest = [];
    this.full = undefined;
  }
}
