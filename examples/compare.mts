import { deepStrictEqual } from 'node:assert';
import { Arena } from 'green-arena';

export function timed<R>(label: string, run: () => R): R {
  const start = performance.now();
  const result = run();
  console.log(`${label.padEnd(10)}${(performance.now() - start).toFixed(0).padStart(6)} ms`);
  return result;
}

/** Times `serial`, then `parallel` with one slot and with all, and throws unless the results are identical. */
export function compare<R>(serial: () => R, parallel: () => R): R {
  const expected = timed('serial', serial);
  for (const arena of [new Arena({ maxConcurrency: 1 }), new Arena()]) {
    const label = `${arena.maxConcurrency} slot${arena.maxConcurrency > 1 ? 's' : ''}`;
    deepStrictEqual(
      timed(label, () => arena.execute(parallel)),
      expected,
    );
  }
  console.log('The results are identical. The parallel times include starting the lanes.');
  return expected;
}
