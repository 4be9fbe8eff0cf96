import { task } from 'green-arena';
import { Level } from 'only-the-runner-knows/level';

export const lowest = task(import.meta, () => Level.Low);
