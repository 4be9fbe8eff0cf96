// main.mts [MEGABYTES]: generates a file of orders, 1,000 MB by default, and streams it serially and in parallel.
import { strictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parallelStream } from 'green-arena';
import { makeOrder, total, wholeLines } from './records.mjs';

const CHUNK_BYTES = 256 * 1024;
const megabytes = Number(process.argv[2] ?? 1000);
if (!(megabytes > 0)) throw new RangeError(`Give the size in megabytes, not "${process.argv[2]}"`);

function* generate(): Generator<string> {
  for (let id = 0, written = 0; written < megabytes * 1e6;) {
    const lines = Array.from({ length: 1000 }, () => `${JSON.stringify(makeOrder(id++))}\n`).join('');
    written += Buffer.byteLength(lines);
    yield lines;
  }
}

async function* serially(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  for await (const chunk of chunks) yield total.fn(chunk);
}

/** Returns a digest of the output. */
async function run(
  label: string,
  file: string,
  stage: (chunks: AsyncIterable<Buffer>) => AsyncIterable<string>,
): Promise<string> {
  const digest = createHash('sha1');
  const start = performance.now();
  let peak = 0;
  await pipeline(createReadStream(file, { highWaterMark: CHUNK_BYTES }), wholeLines, stage, async (totals) => {
    for await (const text of totals) {
      digest.update(text);
      peak = Math.max(peak, process.memoryUsage.rss());
    }
  });
  const seconds = (performance.now() - start) / 1000;
  console.log(`${label.padEnd(10)}${seconds.toFixed(1).padStart(6)} s, in at most ${(peak / 1e6).toFixed(0)} MB`);
  return digest.digest('hex');
}

const folder = mkdtempSync(join(tmpdir(), 'orders-'));
try {
  const file = join(folder, 'orders.ndjson');
  await pipeline(generate, createWriteStream(file));
  const expected = await run('serial', file, serially);
  strictEqual(await run('parallel', file, (chunks) => parallelStream(chunks, total)), expected);
  console.log('The outputs are identical.');
} finally {
  rmSync(folder, { recursive: true });
}
