// How a lane recognises the function that another thread declared. It loads the same module and looks
// for the call of `task` that stands in the same place. Counting the calls would not do: a module that
// declares one task only on the main thread would shift the rest onto the wrong functions.
import { fileURLToPath } from 'node:url';
import { captureStack, type Caller } from '../host/call-stack';
import type { ModuleAddress, Place } from '../host/module-ref';
import { readSource } from '../host/source-files';

type Position = [line: number, column: number];

/** What is the same about a declaration on every thread. */
export interface Mark {
  /** The call of `task`, and the calls that led to it from the top of the module. */
  positions: Position[];
  /** The same after source maps, for a module that the threads compile in different ways. */
  sourcePositions: Position[];
  /** The function's code, without the punctuation on which compilers differ. */
  code: string;
  name: string | undefined;
}

/** One of `count` declarations with the same mark, as a loop makes them. */
export interface Identity extends Mark {
  index: number;
  count: number;
}

/** A line of a stack trace. */
const FRAME = /^\s*at (?:[^/\n]*? \(|async )?(.*):(\d+):(\d+)\)?$/gm;
/** Compilers map a call to anywhere from the start of what is called to its parenthesis. */
const CALLEE = /^[\p{ID_Continue}$]*(\s*[?!]?\.\s*[\p{ID_Continue}$]*)*\s*(<((?!>\s*\()[^])*>\s*)?$/u;

/** A call of `task` on this thread. */
export class Declaration {
  readonly module: ModuleAddress;
  readonly instance: object | undefined;
  readonly positions: Position[];
  /** Formatting a stack may load source maps, so it waits until the task is used. */
  private readonly unformatted: { stack?: unknown };
  private knownMark: Mark | undefined;

  constructor(
    { module, instance, frames }: Place,
    readonly fn: Caller,
    private readonly name: string | undefined,
    above: Caller,
  ) {
    this.module = module;
    this.instance = instance;
    this.positions = frames.map((frame) => [frame.getLineNumber() ?? 0, frame.getColumnNumber() ?? 0]);
    this.unformatted = captureStack(above, frames.length);
  }

  /** After source maps. */
  get sourceFrames(): { file: string; position: Position }[] {
    return [...String(this.unformatted.stack).matchAll(FRAME)].map(([, file, line, column]) => ({
      file: file.startsWith('file:') ? fileURLToPath(file) : file,
      position: [Number(line), Number(column)],
    }));
  }

  get mark(): Mark {
    return (this.knownMark ??= {
      positions: this.positions,
      sourcePositions: this.sourceFrames.map(({ position }) => position),
      code: this.fn.toString().replace(/[\s;,()'"]/g, ''),
      name: this.name,
    });
  }
}

/** One thread may see more calls than the other, such as that of a compiler's wrapper. */
function coincide(ours: Position[], theirs: Position[]): boolean {
  const equal = ([line, column]: Position, i: number): boolean =>
    i >= theirs.length || (line === theirs[i][0] && column === theirs[i][1]);
  return ours.length > 0 && theirs.length > 0 && ours.every(equal);
}

function isSameCall(file: string, ours: Position, theirs: Position): boolean {
  const lines = readSource(file).split(/\r\n|[\n\r\u2028\u2029]/);
  const offsetOf = ([line, column]: Position): number =>
    lines.slice(0, line - 1).join('\n').length + (line > 1 ? 1 : 0) + column - 1;
  const [start, end] = [offsetOf(ours), offsetOf(theirs)].sort((a, b) => a - b);
  const text = lines.join('\n');
  return start === end || (end <= text.length && CALLEE.test(text.slice(start, end)));
}

/** Those that stand in the same place, with the same code and name. Only they need their marks. */
function findSame(mark: Mark, candidates: Declaration[]): Declaration[] {
  const inPlace = candidates.filter(({ positions }) => coincide(positions, mark.positions));
  return inPlace.filter((candidate) => candidate.mark.code === mark.code && candidate.mark.name === mark.name);
}

/** For a module that the threads have compiled in different ways. */
function findSameInSource(mark: Mark, candidates: Declaration[]): Declaration[] {
  const theirs = mark.sourcePositions;
  return candidates.filter(({ mark: ours, sourceFrames }) => {
    const common = sourceFrames.slice(0, theirs.length);
    return (
      ours.name === mark.name &&
      !coincide(ours.positions, mark.positions) &&
      common.length > 0 &&
      common.every(({ file, position }, i) => isSameCall(file, position, theirs[i]))
    );
  });
}

/** `siblings` are all the declarations of its module. */
export function identify(declaration: Declaration, siblings: Declaration[]): Identity {
  const same = findSame(declaration.mark, siblings);
  const alike = same.length > 0 ? same : [declaration];
  return { ...declaration.mark, index: alike.indexOf(declaration), count: alike.length };
}

export function recognise(identity: Identity, candidates: Declaration[]): Declaration | undefined {
  const same = findSame(identity, candidates);
  const alike = same.length > 0 ? same : findSameInSource(identity, candidates);
  return alike.length === identity.count ? alike[identity.index] : undefined;
}
