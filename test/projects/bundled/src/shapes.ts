import { spawn, task, wait } from 'green-arena';
import { square } from './square.cjs';

enum Sides {
  Cube = 6,
}

export const surface = task(import.meta, (edge: number): number => Sides.Cube * wait(spawn(square, edge)));

export const refuse = task(import.meta, (): never => {
  throw new RangeError('refused');
});
