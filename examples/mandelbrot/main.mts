// main.mts [FILE]: computes the Mandelbrot set in three ways, and writes it as a PNG.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { includeDir, loadNative, sharedCopy, spawn, wait } from 'green-arena';
import { PNG } from 'pngjs';
import { timed } from '../compare.mjs';
import { render, renderSerially } from './mandelbrot.mjs';

const WIDTH = 1200;
const HEIGHT = 900;
const GREY = 0;

const pathOf = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const library = pathOf('../../build/mandelbrot.so');
const output = process.argv[2] ?? pathOf('../../build/mandelbrot.png');

mkdirSync(pathOf('../../build'), { recursive: true });
// JavaScript never fuses a multiplication with an addition, so C must not either.
execFileSync('cc', [
  '-O2',
  '-ffp-contract=off',
  '-shared',
  '-fPIC',
  '-I',
  includeDir,
  pathOf('mandelbrot.c'),
  '-o',
  library,
]);
const native = loadNative<{ render: typeof renderSerially }>(library);

function draw(label: string, fill: typeof renderSerially): Uint8Array {
  const pixels = sharedCopy(new Uint8Array(WIDTH * HEIGHT));
  timed(label, () => fill(pixels, WIDTH, 0, HEIGHT));
  return pixels;
}

const pixels = draw('serial', renderSerially);
deepStrictEqual(
  draw('TypeScript', (...args) => wait(spawn(render, ...args))),
  pixels,
);
deepStrictEqual(
  draw('C', (...args) => wait(spawn(native.render, ...args))),
  pixels,
);

const image = Object.assign(new PNG({ width: WIDTH, height: HEIGHT }), { data: Buffer.from(pixels) });
writeFileSync(output, PNG.sync.write(image, { colorType: GREY, inputColorType: GREY, inputHasAlpha: false }));
console.log(`The three are identical, and written to ${output}`);
