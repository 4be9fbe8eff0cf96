// Tiled Cholesky factorisation. The loop in `factorise` reads as the textbook's; the turns on the tiles
// let every step run as soon as the steps that it depends on are done.
import { AsyncValue, spawn, task, wait } from 'green-arena';

/** A square block of the matrix, row by row, in shared memory. */
export type Tile = Float64Array;
/** The lower triangle: `tiles[i][j]` for j ≤ i. */
export type Tiles = Tile[][];
type Held = { readonly value: Tile };

const sideOf = (tile: Tile): number => Math.sqrt(tile.length);

/** The dot product of the first `count` entries of two rows. */
function dotRows(a: Tile, aStart: number, b: Tile, bStart: number, count: number): number {
  let sum = 0;
  for (let k = 0; k < count; k++) sum += a[aStart + k] * b[bStart + k];
  return sum;
}

/** a := L, where a = L Lᵀ. */
const factor = task(import.meta, ({ value: a }: Held): void => {
  const n = sideOf(a);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      const rest = a[i * n + j] - dotRows(a, i * n, a, j * n, j);
      if (i === j && !(rest > 0)) throw new RangeError('The matrix is not positive definite');
      a[i * n + j] = i === j ? Math.sqrt(rest) : rest / a[j * n + j];
    }
    a.fill(0, i * n + i + 1, i * n + n);
  }
});

/** b := b L⁻ᵀ. */
const solve = task(import.meta, ({ value: l }: Held, { value: b }: Held): void => {
  const n = sideOf(b);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) b[i * n + j] = (b[i * n + j] - dotRows(b, i * n, l, j * n, j)) / l[j * n + j];
  }
});

/** c := c − a bᵀ. */
const update = task(import.meta, ({ value: a }: Held, { value: b }: Held, { value: c }: Held): void => {
  const n = sideOf(c);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) c[i * n + j] -= dotRows(a, i * n, b, j * n, n);
});

/** Factorises in place, on the current scheduler. */
export function factorise(tiles: Tiles): void {
  const a = tiles.map((row) => row.map((tile) => new AsyncValue(tile)));
  const steps = [];
  for (let k = 0; k < a.length; k++) {
    steps.push(spawn(factor, a[k][k].write()));
    for (let i = k + 1; i < a.length; i++) {
      steps.push(spawn(solve, a[k][k].read(), a[i][k].write()));
      for (let j = k + 1; j <= i; j++) steps.push(spawn(update, a[i][k].read(), a[j][k].read(), a[i][j].write()));
    }
  }
  wait(steps);
}

export function factoriseSerially(tiles: Tiles): void {
  const a = tiles.map((row) => row.map((value) => ({ value })));
  for (let k = 0; k < a.length; k++) {
    factor.fn(a[k][k]);
    for (let i = k + 1; i < a.length; i++) {
      solve.fn(a[k][k], a[i][k]);
      for (let j = k + 1; j <= i; j++) update.fn(a[i][k], a[j][k], a[i][j]);
    }
  }
}

/** A symmetric matrix whose diagonal dominates, so that it is positive definite. */
export const entry = (row: number, column: number): number => (row === column ? 20 : 1 / (1 + Math.abs(row - column)));

export function makeMatrix(count: number, side: number): Tiles {
  const makeTile = (i: number, j: number): Tile => {
    const tile = new Float64Array(new SharedArrayBuffer(side * side * Float64Array.BYTES_PER_ELEMENT));
    for (let at = 0; at < tile.length; at++) tile[at] = entry(i * side + Math.floor(at / side), j * side + (at % side));
    return tile;
  };
  return Array.from({ length: count }, (_, i) => Array.from({ length: i + 1 }, (_, j) => makeTile(i, j)));
}

/** The largest error in the last row of L Lᵀ, which every step has contributed to. */
export function lastRowError(l: Tiles): number {
  const side = sideOf(l[0][0]);
  const last = l.length * side - 1;
  let worst = 0;
  for (let column = 0; column <= last; column++) {
    const product = l[Math.floor(column / side)].reduce(
      (sum, tile, k) => sum + dotRows(l[l.length - 1][k], (side - 1) * side, tile, (column % side) * side, side),
      0,
    );
    worst = Math.max(worst, Math.abs(product - entry(last, column)));
  }
  return worst;
}
