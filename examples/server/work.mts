// What the server does for a request, on whichever threads it has.
import { createHash } from 'node:crypto';
import { brotliCompressSync } from 'node:zlib';

export function hash(body: Uint8Array): Uint8Array {
  return Buffer.from(createHash('sha256').update(body).digest('hex'));
}

export function compress(body: Uint8Array): Uint8Array {
  return brotliCompressSync(body);
}
