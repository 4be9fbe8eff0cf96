import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spawn, task } from 'green-arena';
import { scale } from '../src/tasks';

const inTestFile = task(import.meta, () => 1);

test('fake timers stay on this thread', async ({ mock }) => {
  mock.timers.enable();
  assert.equal(await spawn(scale, 1), 10);
});

test('a task in a test file is refused', () => {
  assert.throws(() => spawn(inTestFile), { code: 'ERR_ENTRY_NOT_GUARDED' });
});
