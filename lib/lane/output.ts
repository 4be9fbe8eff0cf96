// A Worker's stdout goes through its parent's event loop, so it is late or lost while either thread is
// blocked. A lane writes to the descriptors itself.
import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';

const FULL_PIPE_PAUSE_MS = 1;

function writeAll(descriptor: number, bytes: Buffer): void {
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // Node has made the pipe non-blocking, and offers no way to wait until it has room.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_PAUSE_MS);
    }
  }
}

function streamTo(descriptor: number): Writable {
  const write = (chunk: Buffer, _: unknown, done: (error?: Error) => void): void => {
    try {
      writeAll(descriptor, chunk);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  };
  return Object.assign(new Writable({ write }), { fd: descriptor });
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
