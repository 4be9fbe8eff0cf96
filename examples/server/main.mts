// main.mts [SECONDS]: keeps every thread of the server compressing, and times cheap requests meanwhile.
import { deepStrictEqual, strictEqual } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { availableParallelism } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { hash } from './work.mjs';

const SECONDS = Number(process.argv[2] ?? 5);
const CHEAP_INTERVAL_MS = 5;
const SMALL = Buffer.from('a short message');
const LARGE = Buffer.from(Array.from({ length: 20_000 }, (_, i) => (i * 7919) % 10_007).join());

async function post(port: number, path: string, body: Buffer): Promise<Buffer> {
  const sent = request({ host: '127.0.0.1', port, path, method: 'POST' }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  strictEqual(response.statusCode, 200);
  return buffer(response);
}

async function load(port: number, seconds: number): Promise<{ times: number[]; compressed: number }> {
  const end = performance.now() + 1000 * seconds;
  let compressed = 0;
  const keepCompressing = async (): Promise<void> => {
    for (; performance.now() < end; compressed++)
      deepStrictEqual(brotliDecompressSync(await post(port, '/compress', LARGE)), LARGE);
  };
  const timeCheap = async (): Promise<number> => {
    const before = performance.now();
    deepStrictEqual(await post(port, '/hash', SMALL), hash(SMALL));
    return performance.now() - before;
  };
  const heavy = Array.from({ length: availableParallelism() }, keepCompressing);
  const cheap: Promise<number>[] = [];
  while (performance.now() < end) {
    cheap.push(timeCheap());
    await setTimeout(CHEAP_INTERVAL_MS);
  }
  await Promise.all(heavy);
  return { times: (await Promise.all(cheap)).sort((a, b) => a - b), compressed };
}

for (const backend of ['green-arena', 'piscina']) {
  const file = fileURLToPath(new URL('server.mts', import.meta.url));
  const server = spawn(process.execPath, [...process.execArgv, file, backend], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const port = Number(await once(server.stdout, 'data'));
    await load(port, Math.min(SECONDS, 2));
    const { times, compressed } = await load(port, SECONDS);
    const at = (share: number): string => times[Math.ceil(share * times.length) - 1].toFixed(1).padStart(6);
    console.log(`${backend.padEnd(12)}/hash p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, beside ${compressed} × /compress`);
  } finally {
    server.kill();
  }
}
