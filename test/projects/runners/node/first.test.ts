import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spawn, wait } from 'green-arena';
import { echo, refuse, scaleTwice } from '../src/tasks';

test('tasks nest', () => {
  assert.equal(wait(spawn(scaleTwice, 1)), 100);
});

test('values and errors come back', async () => {
  const value = { list: [new Map([[1, Buffer.from('a')]])] };
  assert.deepEqual(await spawn(echo, value), value);
  await assert.rejects(spawn(refuse), { name: 'RangeError', stack: /tasks\.ts:14:/ });
});
