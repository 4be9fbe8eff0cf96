// A Worker's stdout goes through its parent's event loop, so it is late or lost while either thread is blocked. A lane
// writes to the descriptors itself, unless the program has replaced their `write`.
import { createRequire } from 'node:module';
import { Writable } from 'node:stream';
import { getSystemErrorName } from 'node:util';
import { withCode } from '../errors/classes';
import { Notice, Route, board } from '../native/board';
import { native } from '../native/connection';

function isReplaced(descriptor: number): boolean {
  Atomics.wait(board, Notice.Output, 0);
  return (Atomics.load(board, Notice.Output) & (1 << descriptor)) !== 0;
}

function streamTo(descriptor: number): Writable {
  const write = (chunk: Buffer | string, encoding: BufferEncoding, done: (error?: Error) => void): void => {
    const isText = typeof chunk === 'string';
    const bytes = isText ? Buffer.from(chunk, encoding) : chunk;
    let errno = 0;
    if (isReplaced(descriptor))
      native.print(descriptor | (isText && /^utf-?8$/i.test(encoding) ? Route.AsText : 0), bytes);
    else errno = native.write(descriptor, bytes);
    const code = errno === 0 ? undefined : getSystemErrorName(-errno);
    done(code === undefined ? undefined : withCode(new Error(`write ${code}`), code));
  };
  const stream = Object.assign(new Writable({ write, decodeStrings: false }), { fd: descriptor });
  // Loaded late, since it brings much of Node's networking with it.
  const { isatty, WriteStream } = createRequire(__filename)('node:tty') as typeof import('node:tty');
  if (!isatty(descriptor)) return stream;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- they look only at the environment
  const { getColorDepth, hasColors } = WriteStream.prototype;
  return Object.assign(stream, { isTTY: true, getColorDepth, hasColors });
}

/** Under `node --watch`, Node reports each module that it loads through `process.send`, which a Worker lacks. */
function sendToParent(message: unknown): boolean {
  Atomics.wait(board, Notice.Output, 0);
  native.print(Route.Parent, Buffer.from(JSON.stringify(message)));
  return true;
}

export function connectOutput(): void {
  if (process.env.WATCH_REPORT_DEPENDENCIES) process.send = sendToParent;
  for (const [name, descriptor] of [['stdout', 1] as const, ['stderr', 2] as const]) {
    let stream: Writable | undefined;
    Object.defineProperty(process, name, {
      configurable: true,
      enumerable: true,
      get: () => (stream ??= streamTo(descriptor)),
    });
  }
}
