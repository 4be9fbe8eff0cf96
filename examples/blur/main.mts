// main.mts [OUTPUT [INPUT]]: blurs a PNG, by default a chessboard, with parallelFor.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parallelFor, sharedCopy, wait } from 'green-arena';
import { PNG } from 'pngjs';
import { compare } from '../compare.mjs';
import { blurAndTurn, type Image } from './blur.mjs';

const output = process.argv.at(2) ?? fileURLToPath(new URL('../../build/blurred.png', import.meta.url));
const input = process.argv.at(3);

function chessboard(width: number, height: number): Image {
  const isLight = (pixel: number): boolean =>
    (Math.floor((pixel % width) / 100) + Math.floor(pixel / width / 100)) % 2 > 0;
  const data = new Uint8Array(4 * width * height).map((_, i) => (i % 4 === 3 || isLight(i >> 2) ? 255 : 0));
  return { width, height, data };
}

const { width, height, data } = input ? PNG.sync.read(readFileSync(input)) : chessboard(1600, 1200);

function blur(pass: (from: Image, to: Uint8Array) => void): Uint8Array {
  const [pixels, turned] = [sharedCopy(data), sharedCopy(data)];
  pass({ width, height, data: pixels }, turned);
  pass({ width: height, height: width, data: turned }, pixels);
  return pixels;
}

const blurred = compare(
  () => blur((from, to) => blurAndTurn.fn(0, from.height, from, to)),
  () => blur((from, to) => wait(parallelFor(from.height, blurAndTurn, from, to))),
);

mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, PNG.sync.write(Object.assign(new PNG({ width, height }), { data: Buffer.from(blurred) })));
console.log(`Written to ${output}`);
