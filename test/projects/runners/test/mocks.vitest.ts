import { spawn } from 'green-arena';
import { expect, test, vi } from 'vitest';
import { scale } from '../src/tasks';

vi.mock('@lib/level', () => ({ Level: { High: 1000 } }));
vi.mock('node:fs');
vi.useFakeTimers();

test('mocks and fake timers stay on this thread', async () => {
  expect([scale.fn(1), await spawn(scale, 1)]).toStrictEqual([1000, 10]);
});

test('modules may be loaded afresh', async () => {
  vi.resetModules();
  const fresh = await import('../src/tasks');
  expect(fresh.scale).not.toBe(scale);
  expect(await spawn(fresh.scale, 2)).toBe(20);
});
