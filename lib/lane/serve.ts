// A lane's side of the addon's hooks.
import { hooks, native } from '../native/connection';
import { lastWake } from '../native/fields';
import { Wake } from '../native/protocol';
import type { Seat } from '../native/seat';
import { deliverResults } from '../results/results';
import { refuseFurtherTasks } from '../task/spawn';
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

export function becomeLane(seat: Seat): void {
  connectOutput();
  containStrayErrors(seat);
  hooks.serve = serve;
  hooks.warn = (text) => console.error(`green-arena: ${text}`);
  hooks.beforeExit = () => {
    refuseFurtherTasks();
    return process.emit('beforeExit', 0);
  };
  hooks.exit = () => endLane(0);
}
