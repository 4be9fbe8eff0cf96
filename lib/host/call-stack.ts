export type Caller = (...args: never) => unknown;

/** The calls that led to `above`. V8 formats them when `stack` is first read. */
export function captureStack(above: Caller, mostFrames: number): { stack?: unknown } {
  const { stackTraceLimit } = Error;
  const holder = {};
  Error.stackTraceLimit = mostFrames;
  Error.captureStackTrace(holder, above);
  Error.stackTraceLimit = stackTraceLimit;
  return holder;
}

/** The same calls as they stand in the code that runs, whatever source maps say. */
export function captureFrames(above: Caller, mostFrames: number): NodeJS.CallSite[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- only put back
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  try {
    const { stack } = captureStack(above, mostFrames);
    return Array.isArray(stack) ? (stack as NodeJS.CallSite[]) : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}
