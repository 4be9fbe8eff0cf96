// A lane's side of the addon's hooks.
import { withCode } from '../errors/classes';
import { hooks, native } from '../native/connection';
import { lastWake } from '../native/fields';
import { Wake } from '../native/protocol';
import type { Seat } from '../native/seat';
import { deliverResults } from '../results/results';
import { banTasks } from '../task/spawn';
import { connectOutput } from './output';
import { resumeLoaded, runBegun } from './run';
import { containStrayErrors, endLane } from './stray-errors';

function serve(): void {
  if (resumeLoaded()) return;
  for (;;) {
    native.next();
    if (lastWake() !== Wake.Run) {
      deliverResults();
      return;
    }
    runBegun();
  }
}

/** The lane that ran such a task would do the same at its own end, and so on for ever. */
function laneIsEnding(name: string): Error {
  const message = `Task "${name}" was started on a lane that is ending. Call its function, \`.fn\`, there instead`;
  return withCode(new Error(message), 'ERR_LANE_ENDING');
}

export function becomeLane(seat: Seat): void {
  connectOutput();
  containStrayErrors(seat);
  hooks.serve = serve;
  hooks.warn = (text) => console.error(`green-arena: ${text}`);
  hooks.beforeExit = () => {
    banTasks(laneIsEnding);
    return process.emit('beforeExit', 0);
  };
  hooks.exit = () => endLane(0);
}
