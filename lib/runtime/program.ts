// The owner's side of letting lanes see the program as it is now: its variables, and where its output goes.
import { isSandboxed } from '../host/test-runner';
import { LOOKED, Notice, Route, board } from '../native/board';
import { native } from '../native/connection';
import { afterEachDelivery } from '../results/results';

/** A program may have assigned a plain object, which unlike the real one takes a symbol. */
function areReal(variables: object): boolean {
  try {
    Reflect.set(variables, 'GREEN_ARENA_PROBE', Symbol());
  } catch {
    return true;
  }
  Reflect.deleteProperty(variables, 'GREEN_ARENA_PROBE');
  return false;
}

/** Lanes share these. jest gives a test a copy. */
const realVariables = !isSandboxed && areReal(process.env) ? process.env : undefined;
let published: NodeJS.ProcessEnv | undefined;
let publishedCount = 0;

function isPublished(variables: NodeJS.ProcessEnv): boolean {
  if (!published) return false;
  let count = 0;
  for (const name in variables) if (++count && variables[name] !== published[name]) return false;
  return count === publishedCount;
}

function publishVariables(variables: NodeJS.ProcessEnv | undefined): void {
  published = variables && { ...variables };
  publishedCount = Object.keys(published ?? {}).length;
  native.setEnvironment(JSON.stringify(published ?? null));
  Atomics.add(board, Notice.Environment, 1);
}

/** Made only once there is a lane, since that takes milliseconds. */
let streams: Record<'stdout' | 'stderr', { write: unknown }> | undefined;
/** The global is a getter. */
const program = process;
const seen: Record<'env' | 'stdout' | 'stderr', unknown> = { env: undefined, stdout: undefined, stderr: undefined };

const isReplaced = (stream: { write: unknown }): boolean =>
  stream.write !== (Object.getPrototypeOf(stream) as typeof stream).write;

function print(route: Route, bytes: Buffer): void {
  if (route === Route.Parent) process.send?.(JSON.parse(bytes.toString()));
  else (route & Route.Stdout ? process.stdout : process.stderr).write(route & Route.AsText ? bytes.toString() : bytes);
}

export function printLanesOutput(): void {
  for (const { route, bytes } of native.takePrintout()) {
    try {
      print(route, bytes);
    } catch (error) {
      // It is the program's own replacement that has thrown, and the rest must not be lost for that.
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

function publish(): void {
  const { env } = program;
  if (env === realVariables ? published : !isPublished(env)) publishVariables(env === realVariables ? undefined : env);
  seen.env = env === realVariables ? env : undefined;
  if (!streams) return;
  const { stdout, stderr } = streams;
  [seen.stdout, seen.stderr] = [stdout.write, stderr.write];
  const output = LOOKED | (isReplaced(stdout) ? 1 << Route.Stdout : 0) | (isReplaced(stderr) ? 1 << Route.Stderr : 0);
  if (output !== LOOKED || env.WATCH_REPORT_DEPENDENCIES) afterEachDelivery(printLanesOutput);
  if (Atomics.exchange(board, Notice.Output, output) === 0) Atomics.notify(board, Notice.Output);
}

/** Before a task is started. */
export function publishProgram(): void {
  if (program.env !== seen.env || streams?.stdout.write !== seen.stdout || streams?.stderr.write !== seen.stderr)
    publish();
}

/** While a lane is starting. */
export function publishToNewLane(): void {
  streams ??= { stdout: process.stdout, stderr: process.stderr };
  publishProgram();
}
