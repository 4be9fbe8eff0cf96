// The tasks that the manual's snippets import.
import { gzipSync } from 'node:zlib';
import { spawn, task, wait } from 'green-arena';

export const add = task(import.meta, (a: number, b: number) => a + b);

const serialFib = (n: number): number => (n < 2 ? n : serialFib(n - 1) + serialFib(n - 2));

export const fib = task(import.meta, (n: number): number => {
  if (n < 25) return serialFib(n);
  const left = spawn(fib, n - 1);
  return fib.fn(n - 2) + wait(left);
});

export const check = task(import.meta, (word: string) => ['arena', 'lane', 'slot'].includes(word));
export const compress = task(import.meta, (chunk: Buffer) => gzipSync(chunk));
export const encode = task(import.meta, ({ pixels }: { pixels: Uint8Array }) => gzipSync(pixels));
export const fill = task(import.meta, (xs: Float64Array, value: number) => void xs.fill(value));

// Each lane has its own copy of these.
export let compiler: { target: string } | undefined;
let documents: string[];
let device = 'cpu';

export const loadCompiler = task(import.meta, (options: { target: string }) => void (compiler = options));

export const openIndex = task(import.meta, () => void (documents = []));
export const addDocument = task(import.meta, (text: string) => documents.push(text));
export const search = task(import.meta, (word: string) => documents.filter((text) => text.includes(word)));

export const selectDevice = task(import.meta, () => void (device = 'gpu'));
export const restoreDevice = task(import.meta, () => void (device = 'cpu'));
export const currentDevice = task(import.meta, () => device);
