// main.mts [FOLDER]: minifies every JavaScript file in a folder, in parallel and then serially, and writes nothing.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { spawn, stats } from 'green-arena';
import { minifyFile, type Minified } from './minify.mjs';

function listSources(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return ['node_modules', '.git'].includes(entry.name) ? [] : listSources(path);
    return /\.[cm]?js$/.test(entry.name) ? [path] : [];
  });
}

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Returns a function to call as each file is done. */
function progress(label: string, total: number): () => void {
  const steps = process.stderr.isTTY ? 100 : 4;
  let done = 0;
  return () => {
    if (Math.floor((done * steps) / total) === Math.floor((++done * steps) / total)) return;
    process.stderr.write(`${label} ${done}/${total}${process.stderr.isTTY && done < total ? '\r' : '\n'}`);
  };
}

async function timed(run: () => Minified[] | Promise<Minified[]>): Promise<[Minified[], number]> {
  const start = performance.now();
  return [await run(), (performance.now() - start) / 1000];
}

const given = process.argv.at(2);
const folder = given ? resolve(given) : join(createRequire(import.meta.url).resolve('three'), '../../src');

let files: string[];
try {
  files = listSources(folder);
} catch (error) {
  stop(`${(error as Error).message}\nGive a folder that you can read.`);
}
if (files.length === 0) stop(`There is no .js, .mjs or .cjs file in ${folder}. Give a folder that has some.`);
console.log(`Minifying ${files.length} files in ${folder}`);

const [parallel, parallelSeconds] = await timed(() => {
  const tick = progress('parallel', files.length);
  return Promise.all(files.map((file) => spawn(minifyFile, file).finally(tick)));
});

const [serial, serialSeconds] = await timed(() => {
  const tick = progress('serial  ', files.length);
  return files.map((file) => {
    const result = minifyFile.fn(file);
    tick();
    return result;
  });
});

let [before, after] = [0, 0];
parallel.forEach((result, i) => {
  if (!isDeepStrictEqual(result, serial[i])) stop(`The parallel and serial runs differ on ${files[i]}`);
  if ('problem' in result) {
    console.log(`Skipped ${relative(folder, files[i])}: ${result.problem}`);
  } else {
    before += result.bytesBefore;
    after += Buffer.byteLength(result.code);
  }
});

console.log(`${before} bytes became ${after}. The parallel output equals the serial output.`);
console.log(`serial    ${serialSeconds.toFixed(2)} s`);
console.log(
  `parallel  ${parallelSeconds.toFixed(2)} s on ${stats().lanes} lanes (${(serialSeconds / parallelSeconds).toFixed(2)}×)`,
);
