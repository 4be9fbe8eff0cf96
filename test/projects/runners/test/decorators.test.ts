import { spawn } from 'green-arena';
import { dependency } from '../src/decorated';

test('decorator metadata is the same on lanes', async () => {
  expect([dependency.fn(), await spawn(dependency)]).toStrictEqual(['Date', 'Date']);
});
