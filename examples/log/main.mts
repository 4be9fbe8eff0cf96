// main.mts [FILE]: counts a log's lines by their first word, in parallel and then serially. By default it generates one.
import { createReadStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { SharedMap, parallelLines, sharedCopy, stats } from 'green-arena';
import { count, firstWord, sum, type Totals } from './count.mjs';
import { writeLog } from './generate.mjs';

const GENERATED_LINES = 5_000_000;
const done = sharedCopy(new BigInt64Array(1));
const show = (number: number | bigint): string => number.toLocaleString('en');

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

async function countSerially(path: string, counts: Map<string, { count: number }>): Promise<Totals> {
  const totals = { lines: 0, characters: 0 };
  function add(lines: string[]): void {
    for (const line of lines) {
      const word = firstWord(line);
      const cell = counts.get(word);
      if (cell) cell.count++;
      else counts.set(word, { count: 1 });
      totals.characters += line.length;
    }
    done[0] = BigInt((totals.lines += lines.length));
  }
  let rest: string | undefined;
  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const text = rest === undefined ? chunk.replace(/^\ufeff/, '') : rest + chunk;
    // A CR at the end may be half of a CRLF.
    const lines = text.includes('\r') ? text.split(/\r?\n|\r(?!$)/) : text.split('\n');
    rest = lines.pop();
    add(lines);
  }
  if (rest) add([rest.replace(/\r$/, '')]);
  return totals;
}

async function timed(label: string, run: () => Promise<Totals>): Promise<[Totals, seconds: number]> {
  const { isTTY } = process.stderr;
  const report = (ending: string): boolean =>
    process.stderr.write(`${label} ${show(Atomics.load(done, 0))} lines${ending}`);
  done[0] = 0n;
  const timer = setInterval(report, isTTY ? 100 : 500, isTTY ? '\r' : '\n');
  const start = performance.now();
  const totals = await run().catch((error: unknown) =>
    stop(`The ${label.trim()} run failed: ${(error as Error).message}`),
  );
  clearInterval(timer);
  report('\n');
  return [totals, (performance.now() - start) / 1000];
}

async function generate(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'access-'));
  process.on('exit', () => rmSync(folder, { recursive: true })).on('SIGINT', () => process.exit(130));
  console.log(`Generating a log of ${show(GENERATED_LINES)} requests. For your own: npm start -- FILE`);
  await writeLog(join(folder, 'access.log'), GENERATED_LINES);
  return join(folder, 'access.log');
}

// npm runs a script in the package's folder, and keeps the user's in INIT_CWD.
const given = process.argv.at(2);
const path = given ? resolve(process.env.INIT_CWD ?? '.', given) : await generate();
if (!statSync(path, { throwIfNoEntry: false })?.isFile())
  stop(`${path} is no file. Give a text file: npm start -- FILE`);
console.log(`Counting the lines of ${path} by their first word`);

const counts = new SharedMap<string, number>();
const [totals, parallelSeconds] = await timed('parallel', () => parallelLines(path, count, sum, counts, done));
const expected = new Map<string, { count: number }>();
const [expectedTotals, serialSeconds] = await timed('serial  ', () => countSerially(path, expected));

let commonest: [string, number][] = [];
for (const [word, { count: lines }] of expected) {
  if (counts.get(word) !== lines) stop(`The parallel and serial runs differ on ${word}`);
  if (lines > (commonest.at(2)?.[1] ?? 0))
    commonest = [...commonest, [word, lines] as [string, number]].sort((a, b) => b[1] - a[1]).slice(0, 3);
}
if (
  counts.size !== expected.size ||
  totals.lines !== expectedTotals.lines ||
  totals.characters !== expectedTotals.characters
)
  stop('The parallel and serial runs differ in their totals');

console.log(
  `${show(totals.lines)} lines begin with ${show(counts.size)} different words. Both runs agree on every count.`,
);
for (const [word, lines] of commonest) console.log(`${show(lines).padStart(12)}  ${word.slice(0, 60)}`);
console.log(`serial    ${serialSeconds.toFixed(2)} s`);
console.log(
  `parallel  ${parallelSeconds.toFixed(2)} s on ${stats().lanes} lanes (${(serialSeconds / parallelSeconds).toFixed(2)}×)`,
);
