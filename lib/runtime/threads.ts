import { LimitError } from '../errors/classes';
import { addon } from '../native/addon';
import { native } from '../native/connection';

/** Found once, before the first lane has taken any. */
let roomForLanes = 0;

/** Starts the runtime's own threads, and returns how many lanes the system's limit on threads leaves room for. */
export function secureThreads(workers: number): number {
  if (native.startThreads() && (roomForLanes ||= native.planThreads(workers)) > 0) return roomForLanes;
  throw new LimitError(`green-arena cannot start: ${addon.noThread}`);
}
