// Only long strings, or one string many times, let a value of modest size pass the limit on a message. So in a message
// that is large already they are given their room at once, and copied only when the whole has been found to fit.

const LARGE_MESSAGE = 2 ** 24;
const LONG_STRING = 2 ** 14;

interface LongString {
  at: number;
  size: number;
  text: string;
}

export const encodingOf = (text: string, size: number): BufferEncoding => (size > text.length ? 'utf16le' : 'latin1');

export class LongStrings {
  private readonly putOff: LongString[] = [];

  /** False if the caller is to write it now. */
  defer(at: number, size: number, text: string): boolean {
    if (size < LONG_STRING || at + size < LARGE_MESSAGE) return false;
    this.putOff.push({ at, size, text });
    return true;
  }

  /** Forgets those from `position` on. */
  truncate(position: number): void {
    const { putOff } = this;
    while (putOff.length > 0 && putOff[putOff.length - 1].at >= position) putOff.pop();
  }

  /** Copies the first `end` bytes but for their room, which takes no memory as long as nothing touches it. */
  copyAround(from: Buffer, to: Buffer, end: number): void {
    let start = 0;
    for (const { at, size } of this.putOff) {
      from.copy(to, start, start, at);
      start = at + size;
    }
    from.copy(to, start, start, end);
  }

  write(bytes: Buffer): void {
    for (const { at, size, text } of this.putOff.splice(0)) bytes.write(text, at, size, encodingOf(text, size));
  }
}
