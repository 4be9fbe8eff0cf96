import { integer } from '../errors/checks';
import { native } from '../native/connection';
import { disposableOf } from '../native/wrappers';

const MOST = 2 ** 31 - 1;

/**
 * Lets at most `n` tasks execute at once over all arenas of the process, until the result is disposed of. The smallest
 * live limit wins.
 */
export function limitParallelism(n: number): Disposable {
  integer(1, MOST)(n, 'The argument of limitParallelism()');
  return disposableOf(native.limitParallelism(n));
}
