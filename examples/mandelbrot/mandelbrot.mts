import { spawn, task } from 'green-arena';

const MOST_STEPS = 1000;
const ROWS_IN_A_TASK = 4;

function shade(re: number, im: number): number {
  let x = 0;
  let y = 0;
  let steps = 0;
  for (; steps < MOST_STEPS && x * x + y * y <= 4; steps++) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return steps === MOST_STEPS ? 0 : 255 - Math.floor(4080 / (steps + 16));
}

export function renderSerially(pixels: Uint8Array, width: number, first: number, end: number): void {
  for (let row = first; row < end; row++) {
    for (let column = 0; column < width; column++) {
      pixels[row * width + column] = shade((3 * column) / width - 2.2, (3 * row) / width - 1.125);
    }
  }
}

/** Halves its rows until few are left. It need not wait: a task ends only after its children. */
export const render = task(import.meta, (pixels: Uint8Array, width: number, first: number, end: number): void => {
  while (end - first > ROWS_IN_A_TASK) {
    const middle = Math.floor((first + end) / 2);
    void spawn(render, pixels, width, middle, end);
    end = middle;
  }
  renderSerially(pixels, width, first, end);
});
