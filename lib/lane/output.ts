// A Worker's stdout goes through its parent's event loop, so it is late or lost while either thread is
// blocked. A lane writes to the descriptors itself.
import { createRequire } from 'node:module';
import { Writable } from 'node:stream';
import { getSystemErrorName } from 'node:util';
import { withCode } from '../errors/classes';
import { native } from '../native/connection';

function streamTo(descriptor: number): Writable {
  const write = (chunk: Buffer, _: unknown, done: (error?: Error) => void): void => {
    const errno = native.write(descriptor, chunk);
    const code = errno === 0 ? undefined : getSystemErrorName(-errno);
    done(code === undefined ? undefined : withCode(new Error(`write ${code}`), code));
  };
  const stream = Object.assign(new Writable({ write }), { fd: descriptor });
  // Loaded late, since it brings much of Node's networking with it.
  const { isatty, WriteStream } = createRequire(__filename)('node:tty') as typeof import('node:tty');
  if (!isatty(descriptor)) return stream;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- they look only at the environment
  const { getColorDepth, hasColors } = WriteStream.prototype;
  return Object.assign(stream, { isTTY: true, getColorDepth, hasColors });
}

export function writeOutputDirectly(): void {
  for (const [name, descriptor] of [['stdout', 1] as const, ['stderr', 2] as const]) {
    let stream: Writable | undefined;
    Object.defineProperty(process, name, {
      configurable: true,
      enumerable: true,
      get: () => (stream ??= streamTo(descriptor)),
    });
  }
}
