// The owner's side of letting lanes see the program as it is now: its variables, and where its output goes.
import { isSandboxed } from '../host/test-runner';
import { LOOKED, Notice, Route, board } from '../native/board';
import { native } from '../native/connection';
import { afterEachDelivery } from '../results/results';

/** Lanes share these. jest gives a test a copy, and any program may assign another object. */
const realVariables = isSandboxed ? undefined : process.env;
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
let streams: { stdout: NodeJS.WriteStream; stderr: NodeJS.WriteStream } | undefined;
let publishedOutput = 0;

const isReplaced = (stream: NodeJS.WriteStream): boolean =>
  stream.write !== (Object.getPrototypeOf(stream) as NodeJS.WriteStream).write;

export function printLanesOutput(): void {
  for (const { route, bytes } of native.takePrintout()) {
    if (route === Route.Parent) process.send?.(JSON.parse(bytes.toString()));
    else
      (route & Route.Stdout ? process.stdout : process.stderr).write(route & Route.AsText ? bytes.toString() : bytes);
  }
}

/** Before a task is started. */
export function publishProgram(): void {
  const { env } = process;
  if (env === realVariables ? published : !isPublished(env)) publishVariables(env === realVariables ? undefined : env);
  if (!streams) return;
  const output =
    LOOKED |
    (isReplaced(streams.stdout) ? 1 << Route.Stdout : 0) |
    (isReplaced(streams.stderr) ? 1 << Route.Stderr : 0);
  if (output === publishedOutput) return;
  if (output !== LOOKED || process.env.WATCH_REPORT_DEPENDENCIES) afterEachDelivery(printLanesOutput);
  Atomics.store(board, Notice.Output, (publishedOutput = output));
  Atomics.notify(board, Notice.Output);
}

/** While a lane is starting. */
export function publishToNewLane(): void {
  streams ??= { stdout: process.stdout, stderr: process.stderr };
  publishProgram();
}
