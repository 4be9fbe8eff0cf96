import { spawn, task } from 'green-arena';

const inTestFile = task(import.meta, () => 1);

test('a task in a test file is refused', () => {
  expect(() => spawn(inTestFile)).toThrow(/declared in a test file.*Move the task/);
});
