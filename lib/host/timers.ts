import * as timers from 'node:timers';

/** Taken now, since a test may later put mocks in their place. */
export const { setImmediate, setTimeout } = timers;

const { hrtime } = process;

/** In milliseconds. Loading `perf_hooks` for this would cost each thread two of them. */
export function now(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}
