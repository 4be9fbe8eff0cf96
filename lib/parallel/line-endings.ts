// A line ends at LF, CRLF or CR. None of those bytes occurs inside a character of UTF-8, so bytes can be cut there.
import { constants, isAscii } from 'node:buffer';
import { LimitError, withCode } from '../errors/classes';

const LF = 10;
const CR = 13;
const LONE_CR = /\r(?!\n)/;
const BOM = Buffer.from('\ufeff');
const UTF_16_BOMS = [0xfffe, 0xfeff];
/** A line is a slice, which keeps this much text alive. V8 also makes a string this short much faster than a long one. */
const BYTES_AT_ONCE = 32 * 1024;

/** The position after the first ending that has a byte at `from` or later. -1 if these bytes do not show one. */
export function afterEnding(bytes: Buffer, from: number): number {
  const lf = bytes.indexOf(LF, from);
  const cr = bytes.subarray(0, lf < 0 ? -1 : Math.max(lf - 1, 0)).indexOf(CR, from);
  return cr >= 0 ? cr + 1 : lf < 0 ? -1 : lf + 1;
}

/** The same for the last ending. */
export function afterLastEnding(bytes: Buffer): number {
  return Math.max(bytes.lastIndexOf(LF), bytes.subarray(0, -1).lastIndexOf(CR)) + 1 || -1;
}

export function checkLineLength(bytes: number): void {
  if (bytes <= constants.MAX_STRING_LENGTH) return;
  throw new LimitError(
    `A line is longer than a string can be, ${constants.MAX_STRING_LENGTH} bytes. Read it as a stream`,
  );
}

function addLines(given: string, hasCr: boolean, lines: string[]): void {
  const text = hasCr && LONE_CR.test(given) ? given.replace(/\r\n?/g, '\n') : given;
  let from = 0;
  for (let end; (end = text.indexOf('\n', from)) >= 0; from = end + 1) {
    lines.push(text.slice(from, hasCr && end > from && text.charCodeAt(end - 1) === CR ? end - 1 : end));
  }
  if (from < text.length) lines.push(text.slice(from));
}

function lengthOfBom(bytes: Buffer): number {
  if (bytes.length > 1 && UTF_16_BOMS.includes(bytes.readUInt16BE())) {
    throw withCode(new TypeError('The text is in UTF-16. Save it as UTF-8'), 'ERR_ENCODING_INVALID_ENCODED_DATA');
  }
  return BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0;
}

/** Of bytes that begin and end with a line. */
export function linesOf(bytes: Buffer, isFirst: boolean): string[] {
  const lines: string[] = [];
  for (let from = isFirst ? lengthOfBom(bytes) : 0; from < bytes.length;) {
    const end = afterEnding(bytes, from + BYTES_AT_ONCE);
    const part = bytes.subarray(from, (from = end < 0 ? bytes.length : end));
    addLines(part.toString(isAscii(part) ? 'latin1' : 'utf8'), part.includes(CR), lines);
  }
  return lines;
}
