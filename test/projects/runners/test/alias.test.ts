import { spawn, wait } from 'green-arena';
import { lowest } from '../src/aliased';

test("the runner's aliases hold on lanes", () => {
  expect(wait(spawn(lowest))).toBe(1);
});
