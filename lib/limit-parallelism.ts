import { NO_HANDLE } from './native/addon';
import { native } from './native/connection';
import { integer } from './options';

const MOST = 2 ** 31 - 1;

/** At most n queued tasks execute at once over all arenas of the process. The smallest live limit wins. */
export function limitParallelism(n: number): Disposable {
  integer(1, MOST)(n, 'The argument of limitParallelism()');
  let handle = native.limitParallelism(n);
  return {
    [Symbol.dispose]() {
      if (handle !== NO_HANDLE) native.release(handle);
      handle = NO_HANDLE;
    },
  };
}
