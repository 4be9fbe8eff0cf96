// A lane shares the process's variables, and follows the program where that has put another object in `process.env`.
import { Notice, board } from '../native/board';
import { native } from '../native/connection';
import { seat } from '../native/seat';

const real = process.env;
/** Always the same object, since modules keep it. */
const copy: NodeJS.ProcessEnv = {};
let changesSeen = 0;

function update(): void {
  changesSeen = Atomics.load(board, Notice.Environment);
  const variables = JSON.parse(native.environment()) as NodeJS.ProcessEnv | null;
  for (const name of Object.keys(copy)) Reflect.deleteProperty(copy, name);
  process.env = variables ? Object.assign(copy, variables) : real;
}

/** Before each task. Taking that from its queue has ordered this read. */
export function followVariables(): void {
  if (board[Notice.Environment] !== changesSeen && seat) update();
}
