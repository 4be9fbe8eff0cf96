// V8's compiled code of the library, which spares each lane compiling it. scripts/entries.mjs has the lane's side.
import type { Script } from 'node:vm';
import type { Seat } from '../native/seat';

/** Several times what it takes. Pages that it does not reach cost nothing. */
const MOST_BYTES = 2 ** 21;

export const code: Seat['code'] = {
  size: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
  bytes: new Uint8Array(new SharedArrayBuffer(MOST_BYTES)),
};

/** While the first lane is starting. One that is there sooner compiles the library itself. */
export function publishCode(): void {
  const bytes = code.size[0] === 0 ? (module as { script?: Script }).script?.createCachedData() : undefined;
  if (!bytes || bytes.length > MOST_BYTES) return;
  code.bytes.set(bytes);
  Atomics.store(code.size, 0, bytes.length);
}
