// How a lane recognises the function that another thread declared. It loads the same module and looks
// for the call of `task` that stands in the same place. Counting the calls would not do: a module that
// declares one task only on the main thread would shift the rest onto the wrong functions.
import type { ModuleAddress } from './module-ref';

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

const MOST_FRAMES = 8;
/** Compilers map a call to either end of the word `task`. Two calls cannot stand this close. */
const COLUMN_TOLERANCE = 8;

type Caller = (...args: never) => unknown;

function captureStack(above: Caller): { stack?: unknown } {
  const { stackTraceLimit } = Error;
  const holder = {};
  Error.stackTraceLimit = MOST_FRAMES;
  Error.captureStackTrace(holder, above);
  Error.stackTraceLimit = stackTraceLimit;
  return holder;
}

function captureFrames(above: Caller): NodeJS.CallSite[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- only put back
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  try {
    const { stack } = captureStack(above);
    return Array.isArray(stack) ? (stack as NodeJS.CallSite[]) : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/** A call of `task` on this thread. */
export class Declaration {
  readonly positions: Position[];
  /** Formatting a stack may load source maps, so it waits until the task is used. */
  private readonly unformatted: { stack?: unknown };
  private knownMark: Mark | undefined;

  constructor(
    module: ModuleAddress,
    readonly fn: Caller,
    private readonly name: string | undefined,
    above: Caller,
  ) {
    const frames = captureFrames(above);
    const inModule = (frame?: NodeJS.CallSite): boolean =>
      [module.url, module.file].includes(frame?.getFileName() ?? '');
    const outermost = Math.max(frames.findLastIndex(inModule), 0);
    this.positions = frames
      .slice(0, outermost + 1)
      .map((frame) => [frame.getLineNumber() ?? 0, frame.getColumnNumber() ?? 0]);
    this.unformatted = captureStack(above);
  }

  get mark(): Mark {
    return (this.knownMark ??= {
      positions: this.positions,
      sourcePositions: [...String(this.unformatted.stack).matchAll(/:(\d+):(\d+)\)?$/gm)]
        .slice(0, this.positions.length)
        .map(([, line, column]) => [Number(line), Number(column)]),
      code: this.fn.toString().replace(/[\s;,()'"]/g, ''),
      name: this.name,
    });
  }
}

function near(ours: Position[], theirs: Position[], tolerance: number): boolean {
  const close = ([line, column]: Position, i: number): boolean =>
    i >= theirs.length || (line === theirs[i][0] && Math.abs(column - theirs[i][1]) <= tolerance);
  return ours.length > 0 && theirs.length > 0 && ours.every(close);
}

/** Those that stand in the same place, with the same code and name. Only they need their marks. */
function findSame(mark: Mark, candidates: Declaration[]): Declaration[] {
  const inPlace = candidates.filter(({ positions }) => near(positions, mark.positions, 0));
  return inPlace.filter((candidate) => candidate.mark.code === mark.code && candidate.mark.name === mark.name);
}

/** For a module that the threads have compiled in different ways. */
function findSameInSource(mark: Mark, candidates: Declaration[]): Declaration[] {
  return candidates.filter(
    ({ mark: ours }) =>
      ours.name === mark.name &&
      !near(ours.positions, mark.positions, 0) &&
      near(ours.sourcePositions, mark.sourcePositions, COLUMN_TOLERANCE),
  );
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
