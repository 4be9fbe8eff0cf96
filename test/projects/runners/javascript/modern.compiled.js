import { spawn } from 'green-arena';
import { fourTimes } from './modern';

test('a lane compiles it too', async () => {
  expect(await spawn(fourTimes, 2)).toBe(8);
});
