import { spawn } from 'green-arena';
import { twoFaced } from '../src/two-faced';

test('a lane never takes the call beside it for the one that was meant', async () => {
  await expect(spawn(twoFaced)).rejects.toMatchObject({ code: 'ERR_TASK_NOT_FOUND' });
});
