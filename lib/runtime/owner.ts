// The owner's side of the addon's hooks.
import { relayParcel } from '../codec/relay';
import { OBSERVER_FAILED, warnOfObserver } from '../errors/classes';
import { NativeFuture } from '../future/future';
import { endWithTestFile } from '../host/sandbox';
import { hooks, native } from '../native/connection';
import { hasFailureNotice } from '../native/fields';
import { collectResults, deliverResults } from '../results/results';
import { endLanesAtExit } from './exit';
import { startLane, terminateLane } from './lanes';
import { shutdown } from './runtime';

const UNOBSERVED = { name: 'a task that nothing waited for' };

function rejectUnobserved(exiting: boolean): void {
  for (const handle of native.takeFailures(exiting)) {
    // The promise that `catch` returns has no handler, so Node reports it.
    void new NativeFuture(handle, UNOBSERVED).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException | null | undefined)?.code !== OBSERVER_FAILED) throw error;
      warnOfObserver(error as Error);
    });
  }
}

function serve(): void {
  native.serveOwner();
  deliverResults();
  if (!hasFailureNotice()) return;
  collectResults();
  rejectUnobserved(false);
}

export function becomeOwner(): void {
  hooks.serve = serve;
  hooks.startLane = startLane;
  hooks.terminateLane = terminateLane;
  endWithTestFile(shutdown, native.serveOwner);
  hooks.relay = relayParcel;
  hooks.warn = (text) => process.emitWarning(text, { code: 'GREEN_ARENA_SHORT_OF_LANES' });
  process.on('beforeExit', () => rejectUnobserved(true));
  endLanesAtExit();
}
