// The owner's side of the addon's hooks.
import { relayParcel } from './codec/relay';
import { OBSERVER_FAILED, warnOfObserver } from './errors';
import { NativeFuture } from './future';
import { startLane, terminateLane } from './lane/start';
import { endWithTestFile } from './loading/sandbox';
import { hooks, native, words } from './native/connection';
import { Word } from './native/protocol';
import { collectResults, deliverResults } from './results';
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
  if (!words[Word.FailureNotice]) return;
  collectResults();
  rejectUnobserved(false);
}

export function becomeOwner(): void {
  hooks.serve = serve;
  hooks.startLane = startLane;
  hooks.terminateLane = terminateLane;
  endWithTestFile(shutdown, native.serveOwner);
  hooks.relay = relayParcel;
  process.on('beforeExit', () => rejectUnobserved(true));
  process.on('exit', () => native.prepareForExit());
}
