import { task } from 'green-arena';
import { area, type Box } from './area.ts';

interface Measure {
  area: number;
  /** Shows which compiler was at work. */
  code: string;
}

export const measure = task(import.meta, (box: Box): Measure => ({ area: area(box), code: String(area) }));

export const refuse = task(import.meta, (): never => {
  throw new RangeError('refused');
});
