// Mistakes in a call of a loop that would otherwise give wrong results.
import { checkOptions, numberThat, wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import type { AnyFunction } from '../loading/task-function';
import { native } from '../native/connection';
import type { TaskDefinition } from '../task/task';

/** `n` means 0 to n. Without `grain` the range splits itself as threads become free. */
export type Range = number | { begin: number; end: number; grain?: number };

const wholeFrom = (least: number): ((value: unknown, name: string) => void) =>
  numberThat((value) => Number.isSafeInteger(value) && value >= least, `a whole number, ${least} or more`);

const bound = wholeFrom(0);
/** @internal */
export const positive = wholeFrom(1);

/** @internal */
export function checkRange(caller: string, range: Range): Exclude<Range, number> {
  if (typeof range === 'number') {
    bound(range, `The range of ${caller}`);
    return { begin: 0, end: range };
  }
  if (typeof range !== 'object' || (range as unknown) === null) {
    throw wrongType(`The range of ${caller}`, 'a number, or { begin, end }', range);
  }
  checkOptions(`the range of ${caller}`, range, { begin: bound, end: bound, grain: positive });
  const { begin, end, grain } = range;
  bound(begin, `The begin of the range of ${caller}`);
  wholeFrom(begin)(end, `The end of the range of ${caller}`);
  return { begin, end, grain };
}

/** A parameter with a default, or a rest parameter, is not counted in `length`. */
function hasUncountedParameters(fn: AnyFunction): boolean {
  const code = fn.toString();
  return code.includes('[native code]') || /^[^)]*?(=(?!>)|\.\.\.)/.test(code.split('=>')[0]);
}

function takesOneIndex(count: number, argumentCount: number): boolean {
  return count === 1 || count === 1 + argumentCount;
}

/** @internal It does nothing for a function that this thread has not loaded. */
export function checkTakesRange({ source, leading, name }: TaskDefinition, argumentCount: number): void {
  const { fn } = source;
  const count = (source.isNative ? native.countParameters(source.id) : (fn?.length ?? 0)) - leading.length;
  if (source.isNative ? count >= 2 : !fn || !takesOneIndex(count, argumentCount) || hasUncountedParameters(fn)) return;
  const message =
    `"${name}" takes one index, but the body of a loop is given a range, and so would miss most indexes. ` +
    'Write it as (begin, end, ...args) => { for (let i = begin; i < end; i++) … }';
  throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
}
