import { task } from 'green-arena';

/** Four bytes a pixel, row by row. */
export interface Image {
  width: number;
  height: number;
  data: Uint8Array;
}

const RADIUS = 12;
const BELL = Array.from({ length: 2 * RADIUS + 1 }, (_, i) => Math.exp(-(((i - RADIUS) / (RADIUS / 2)) ** 2)));
const WEIGHTS = Float64Array.from(BELL, (weight) => weight / BELL.reduce((a, b) => a + b));

/** Blurs some rows from side to side, and writes them as columns. Doing that twice blurs both ways. */
export const blurAndTurn = task(import.meta, (begin: number, end: number, from: Image, to: Uint8Array): void => {
  const { width, height, data } = from;
  for (let y = begin; y < end; y++) {
    for (let x = 0; x < width; x++) {
      for (let channel = 0; channel < 4; channel++) {
        let sum = 0.5;
        for (let i = 0; i < WEIGHTS.length; i++) {
          const near = Math.min(Math.max(x + i - RADIUS, 0), width - 1);
          sum += WEIGHTS[i] * data[4 * (y * width + near) + channel];
        }
        to[4 * (x * height + y) + channel] = sum;
      }
    }
  }
});
