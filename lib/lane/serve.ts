// A lane's side of the addon's hooks.
import { inspect } from 'node:util';
import { hooks, native } from '../native/connection';
import { lastWake } from '../native/fields';
import { Wake } from '../native/protocol';
import { Stage, type Seat } from '../native/seat';
import { deliverResults } from '../results/results';
import { writeOutputDirectly } from './output';
import { runBegun } from './run';

function serve(): void {
  for (;;) {
    native.next();
    if (lastWake() !== Wake.Run) {
      deliverResults();
      return;
    }
    runBegun();
  }
}

export function becomeLane({ stage }: Seat): void {
  writeOutputDirectly();
  const exit = process.exit.bind(process);
  hooks.serve = serve;
  hooks.exit = () => exit(0);

  let uncaught: string | undefined;
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') === 0) uncaught = `uncaught ${inspect(error)}`;
  });
  process.on('exit', (code) => {
    Atomics.store(stage, 0, Stage.Ending);
    const hasTasks = native.setCauseOfDeath(uncaught ?? `process.exit(${code}) was called on it`);
    if (uncaught && !hasTasks) console.error(`green-arena: a lane with no task ended: ${uncaught}`);
  });
}
