import { constants } from 'node:os';
import { format, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { ofType } from '../errors/checks';
import { withCode } from '../errors/classes';
import { native } from '../native/connection';

const TRACING = -1;
const { EWOULDBLOCK } = constants.errno;

function failure(path: string, errno: number): Error {
  if (errno === TRACING) {
    const message = 'A trace is running already, by trace() or GREEN_ARENA_TRACE. End that one first';
    return withCode(new Error(message), 'ERR_ALREADY_TRACING');
  }
  const [code, text] = getSystemErrorMap().get(-errno) ?? ['UNKNOWN', 'unknown error'];
  const cause = errno === EWOULDBLOCK ? 'another trace is being written to it' : text;
  return withCode(new Error(`The trace could not be written to ${path}: ${cause}. Choose another file`), code);
}

function endingAtExit(path: string): Disposable {
  let isOver = false;
  const stop = (): void => {
    if (isOver) return;
    isOver = true;
    process.off('exit', stop);
    const errno = native.stopTrace();
    if (errno !== 0) throw failure(path, errno);
  };
  process.on('exit', stop);
  return { [Symbol.dispose]: stop };
}

/**
 * Records which task ran where and when, in the Chrome trace format that Perfetto opens. The file is complete once
 * the result has been disposed of, or this thread has ended.
 */
export function trace(path: string | URL): Disposable {
  const file = path instanceof URL ? fileURLToPath(path) : path;
  ofType('string')(file, 'The path of trace()');
  const errno = native.startTrace(file);
  if (errno !== 0) throw failure(file, errno);
  return endingAtExit(file);
}

/** @internal When the runtime starts. Other processes and threads see the same variable, and take other names. */
export function traceIfAskedTo(): void {
  const asked = process.env.GREEN_ARENA_TRACE;
  if (!asked) return;
  let file = asked;
  let errno = native.startTrace(file);
  if (errno === EWOULDBLOCK) {
    const { dir, name, ext } = parse(asked);
    errno = native.startTrace((file = format({ dir, name: `${name}.${process.pid}.${native.key}`, ext })));
  }
  if (errno === 0) endingAtExit(file);
  else if (errno !== TRACING) process.emitWarning(failure(file, errno).message, { code: 'ERR_TRACE' });
}
