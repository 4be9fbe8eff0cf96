import { spawn, transfer } from 'green-arena';
import { echo, scale } from '../src/tasks';

jest.mock('@lib/level', () => ({ Level: { High: 1000 } }));
jest.mock('node:fs');
jest.useFakeTimers();

test('mocks and fake timers stay on this thread', async () => {
  expect([scale.fn(1), await spawn(scale, 1)]).toStrictEqual([1000, 10]);
});

test('memory moves in a sandbox without structuredClone, as that of jsdom is', async () => {
  Object.assign(globalThis, { structuredClone: undefined });
  const buffer = new ArrayBuffer(8);
  await spawn(echo, transfer(buffer, [buffer]));
  expect(buffer.byteLength).toBe(0);
});

test('modules may be loaded afresh', async () => {
  jest.resetModules();
  const fresh = { ...jest.requireActual('green-arena'), ...jest.requireActual('../src/tasks') };
  expect(await fresh.spawn(fresh.scale, 2)).toBe(20);
});
