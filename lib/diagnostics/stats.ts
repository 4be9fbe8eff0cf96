import { Arena } from '../arena/arena';
import { wrongType } from '../errors/checks';
import { native } from '../native/connection';
import type { Stats } from '../native/reports';

/** The counters of one arena, or of everything. */
export function stats(arena?: Arena): Stats {
  if (arena !== undefined && !(arena instanceof Arena)) throw wrongType('The argument of stats()', 'an Arena', arena);
  const counted = native.stats(arena?.handle);
  // Copied, since a test runner's objects are of another realm than the addon's.
  return { ...counted, queueTime: { ...counted.queueTime }, runTime: { ...counted.runTime } };
}
