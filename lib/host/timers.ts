import * as timers from 'node:timers';

/** Taken now, since a test may later put mocks in their place. */
export const { setImmediate, setTimeout } = timers;
