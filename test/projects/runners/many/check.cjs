const { setImmediate: nextTurn } = require('node:timers/promises');
const { runInThisContext } = require('node:vm');
const { sleep, spawn } = require('green-arena');
const { ballast, weigh } = require('./ballast.cjs');

/** Shorter than an idle lane lives. Only the way out of a hang. */
const PATIENCE_MS = 15_000;

// Outside the sandbox, so that it lasts from one test file to the next and refers to none.
const host = runInThisContext('globalThis');
runInThisContext('globalThis.alive ??= 0; globalThis.registry ??= new FinalizationRegistry(() => alive--);');
host.registry.register(ballast);
host.alive++;

test('earlier test files leave neither lanes nor modules behind', async () => {
  expect(await spawn(weigh)).toBe(ballast.length);
  const mostLeft = () => Math.max(host.alive, host.process.report.getReport().workers.length);
  for (const deadline = Date.now() + PATIENCE_MS; mostLeft() > 2 && Date.now() < deadline; host.gc()) await nextTurn();
  expect(mostLeft()).toBeLessThanOrEqual(2);
  // Its result comes when this file is over, and must not keep jest from exiting.
  void sleep(400).then(() => {});
});
