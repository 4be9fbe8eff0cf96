// Lanes end in the owner's `exit` event, so that its own listeners can still use them and what they hold.
import { setImmediate } from '../host/timers';
import { native } from '../native/connection';
import { printLanesOutput } from './program';

/** The event loop has run dry, and has not turned since. */
let isDry = false;

function endLanes(): void {
  native.beginExit(!isDry);
  while (!native.awaitExit()) printLanesOutput();
  printLanesOutput();
}

function listenLast(): void {
  process.off('exit', endLanes).on('exit', endLanes);
}

export function endLanesAtExit(): void {
  listenLast();
  process.on('newListener', (name, listener) => {
    if (name === 'exit' && (listener as { name: string }).name !== endLanes.name)
      void Promise.resolve().then(listenLast);
  });
  process.on('beforeExit', () => {
    isDry = true;
    setImmediate(() => (isDry = false)).unref();
  });
}
