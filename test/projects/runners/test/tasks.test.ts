import { Arena, importTask, spawn, wait } from 'green-arena';
import { scale, scaleTwice, spellings, variable } from '../src/tasks';

process.env.SET_BY_THE_TEST = 'seen';

test('a task is awaited, waited for and nested', async () => {
  expect(await spawn(scale, 1)).toBe(10);
  expect(wait(new Arena().enqueue(scaleTwice, 2))).toBe(200);
  expect(scale.fn(3)).toBe(30);
});

test('a call of task is recognised however it is written', () => {
  expect(wait(spellings.map((task) => spawn(task as never)))).toStrictEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test('a lane has the environment of the test', async () => {
  expect(await spawn(variable, 'SET_BY_THE_TEST')).toBe('seen');
});

test('importTask takes TypeScript without its extension', async () => {
  expect(await spawn(importTask(import.meta, '../src/plain', 'levelName'), 10)).toBe('High');
});
