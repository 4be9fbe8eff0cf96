// server.mts [green-arena|piscina] [PORT]: answers POST /hash and POST /compress, on loopback.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { importTask, spawn, type Task } from 'green-arena';
import type * as work from './work.mjs';

type Route = keyof typeof work;
type Run = (route: Route, body: Uint8Array) => Promise<Uint8Array>;

const TIMEOUT_MS = 5000;
const MOST_BYTES = 2 ** 20;

function onGreenArena(): Run {
  const taskOf = (route: Route): Task<[Uint8Array], Uint8Array> =>
    importTask<typeof work.hash>(import.meta, './work.mts', route).with({ timeout: TIMEOUT_MS });
  const tasks = { hash: taskOf('hash'), compress: taskOf('compress') };
  return (route, body) => spawn(tasks[route], body);
}

async function onPiscina(): Promise<Run> {
  const { Piscina } = await import('piscina');
  const pool = new Piscina<Uint8Array, Uint8Array>({
    filename: new URL('piscina-worker.mjs', import.meta.url).href,
    minThreads: availableParallelism(),
    maxThreads: availableParallelism(),
    recordTiming: false,
  });
  return (name, body) => pool.run(body, { name, signal: AbortSignal.timeout(TIMEOUT_MS) });
}

const [backend = 'green-arena', port = '0'] = process.argv.slice(2);
const run = backend === 'piscina' ? await onPiscina() : onGreenArena();

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const route = request.url?.slice(1);
  if (route !== 'hash' && route !== 'compress') {
    response.writeHead(404).end('POST to /hash or /compress\n');
  } else if (!(Number(request.headers['content-length']) <= MOST_BYTES)) {
    response.writeHead(413).end(`Send a Content-Length of at most ${MOST_BYTES}\n`);
  } else {
    response.end(await run(route, await buffer(request)));
  }
}

const server = createServer((request, response) => {
  answer(request, response).catch((error: unknown) => response.writeHead(503).end(`${String(error)}\n`));
});
server.listen(Number(port), '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
