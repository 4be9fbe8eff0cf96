// Conjugate gradients for Poisson's equation on a square grid. `iterate` is a plain synchronous loop
// that knows nothing of tasks; run as one, it blocks in `wait` for each dot product.
import { spawn, task, wait, type Task } from 'green-arena';

/** The grid has a border of zeros, so rows and columns run from 1 to `side`. */
interface State {
  side: number;
  x: Float64Array;
  residual: Float64Array;
  direction: Float64Array;
  product: Float64Array;
}

export interface Solution {
  x: Float64Array;
  iterations: number;
}

const BLOCKS = 8;
const TOLERANCE = 1e-8;

/** product := A direction. Returns direction · product. Like the other steps, for the rows from `first` to before `end`. */
const multiply = task(import.meta, ({ side, direction: d, product }: State, first: number, end: number): number => {
  const stride = side + 2;
  let dot = 0;
  for (let row = first; row < end; row++) {
    for (let i = row * stride + 1; i <= row * stride + side; i++) {
      product[i] = 4 * d[i] - d[i - 1] - d[i + 1] - d[i - stride] - d[i + stride];
      dot += d[i] * product[i];
    }
  }
  return dot;
});

/** Moves x by `alpha` along the direction. Returns residual · residual. */
const advance = task(
  import.meta,
  ({ side, x, residual, direction, product }: State, first: number, end: number, alpha: number): number => {
    let dot = 0;
    for (let i = first * (side + 2); i < end * (side + 2); i++) {
      x[i] += alpha * direction[i];
      residual[i] -= alpha * product[i];
      dot += residual[i] * residual[i];
    }
    return dot;
  },
);

const turn = task(
  import.meta,
  ({ side, residual, direction }: State, first: number, end: number, beta: number): number => {
    for (let i = first * (side + 2); i < end * (side + 2); i++) direction[i] = residual[i] + beta * direction[i];
    return 0;
  },
);

type Step = Task<Block, number> & { fn: (...block: Block) => number };
type Block = [state: State, first: number, end: number, factor: number];

function makeState(side: number): State {
  const vector = (): Float64Array =>
    new Float64Array(new SharedArrayBuffer((side + 2) ** 2 * Float64Array.BYTES_PER_ELEMENT));
  const state = { side, x: vector(), residual: vector(), direction: vector(), product: vector() };
  for (let row = 1; row <= side; row++) state.residual.fill(1, row * (side + 2) + 1, row * (side + 2) + side + 1);
  state.direction.set(state.residual);
  return state;
}

function iterate(side: number, runBlocks: (step: Step, blocks: Block[]) => number[]): Solution {
  const state = makeState(side);
  const rowOf = (block: number): number => 1 + Math.floor((block * side) / BLOCKS);
  const run = (step: Step, factor: number): number => {
    const blocks = Array.from({ length: BLOCKS }, (_, i): Block => [state, rowOf(i), rowOf(i + 1), factor]);
    return runBlocks(step, blocks).reduce((sum, part) => sum + part);
  };

  let iterations = 0;
  for (let squared = side * side; squared > (TOLERANCE * side) ** 2; iterations++) {
    const next = run(advance, squared / run(multiply, 0));
    run(turn, next / squared);
    squared = next;
  }
  return { x: state.x, iterations };
}

/** Solves −∇²x = 1. */
export const solve = task(import.meta, (side: number) =>
  iterate(side, (step, blocks) => wait(blocks.map((block) => spawn(step, ...block)))),
);

export const solveSerially = (side: number): Solution =>
  iterate(side, (step, blocks) => blocks.map((block) => step.fn(...block)));

/** The largest error of the equation at any point. */
export function residualOf(side: number, x: Float64Array): number {
  const state = { ...makeState(side), direction: x };
  multiply.fn(state, 1, side + 1);
  return state.product.reduce((worst, value, i) => Math.max(worst, Math.abs(value - state.residual[i])), 0);
}
