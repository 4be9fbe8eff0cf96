// Writes the table of docs/benchmarks.md from what `npm run -s bench -- --json` has printed on two versions of Node.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { fail, root } from '../shell.mjs';

const page = join(root, 'docs', 'benchmarks.md');
const rowsOf = (file) => JSON.parse(readFileSync(join(root, 'docs', file), 'utf8')).rows;
const [rows, rowsOn24] = ['benchmarks.json', 'benchmarks-node24.json'].map(rowsOf);

/** A row without an entry is a further size or form of the one before it. */
const WORK = {
  tiny: 'Add two numbers, 1,000 in flight',
  object: 'Echo 5 fields with 200 characters',
  latency: 'One call at a time, awaited',
  'latency, busy cores': 'The same while other processes keep every core busy',
  blocking: 'One call at a time, with `wait`',
  'payload string 1 KB': 'Echo a value of that kind and size',
  'payload records': 'Echo 10,000 records of 5 fields',
  'payload strings': 'Echo 10,000 short strings',
  trees: 'acorn over 750 files of `three`, returning each tree',
  'trees, Babel': "Babel's parser over the files of `eslint`",
  'trees, markdown-it': 'The tokens of the READMEs in `node_modules`',
  lines: 'Statistics for 400 keys over 1 GB, from cold to exit',
  'lines, by hand': 'The same against threads that each take half the file',
  'group-by': 'Count 1,000,000 keys in 5,000,000 lines',
  'group-by, long keys': 'The same with URLs of 42 characters',
  join: 'Build a table of 1,000,000, and look 5,000,000 lines up',
  'graph search': 'Breadth first over 5,000,000 states, with one visited set',
  'graph search, digits': 'The same where their names are digits',
  'fine work': 'React renders a small page',
  'parallelFor 10^3': 'Scale that many shared doubles',
  'parallelFor skewed 10^3': 'The later an index, the more it costs',
  'parallelReduce 10^3': 'Sum that many shared doubles',
  'parallelReduce skewed 10^3': 'The later an index, the more it costs',
  'loop call': '`parallelFor` over one index',
  parallelMap: 'Double a million numbers',
  parallelSort: '10^7 doubles',
  nested: 'A task of fib(30) with no cutoff',
  'fork-join': 'fib(42) with a cutoff of 20',
  'uneven fork-join, search': '13 queens, with a task for each branch',
  'uneven fork-join, sort': 'A merge sort of 2,000,000, in four uneven parts at each level',
  'uneven fork-join, lanes': 'The lanes that the search has used',
  'behind hogs': 'A short task every 5 ms, among loops of 1 s',
  'behind pbkdf2Sync': 'The same among native calls of 1 s',
  'short among long, async': 'The same where all tasks are async',
  'short among long, one function': 'One call in 20 takes 300 ms',
  'cost to hogs': 'The work that those loops lose',
  batch: '1,000 tasks of 50 ms',
  'behind a batch': 'A short task every 5 ms, among those',
  sleepers: '100,000 async tasks that await `sleep(100)`',
  'mixed work': '300 async tasks: read a file, compute for 1 to 200 ms',
  'timed requests': 'Read a file and compute for 2 ms, with a timeout and a signal each',
  'channel stream': 'A number between two tasks, capacity 1,024',
  'channel ping-pong': 'A round trip, buffered as a `MessageChannel` is',
  'green spawn and join': 'A native task of fib(30) with no cutoff',
  'green yield': '8 native tasks that only yield',
  'green channel round trip': 'Two native tasks, capacity 0',
  skynet: 'A tree of 1,000,000 native leaves',
  'a million green sleepers': 'Memory and page tables',
  'arena run and wait': 'A native task of fib(30) with no cutoff',
  'coarse work': 'terser over `three`, from cold to exit',
  memory: 'RSS in that work',
  start: 'From import to the first result',
  idle: 'A second after the last task',
  cholesky: 'The example: 1,536 × 1,536 in tiles of 96',
  'conjugate gradient': 'The example: 384 × 384',
};

const short = (figure) => Number(figure.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });

/** The ratio, unless the row's target is a limit on our own figure. */
function verdictOf(row, contender) {
  const { ratio, median, met } = row.ours.find((entry) => entry.contender === contender);
  const text = ratio ? `${short(ratio)}×` : short(median);
  return met === false ? `**${text}**` : text;
}

function linesOf(row) {
  const on24 = rowsOn24.find(({ name }) => name === row.name) ?? fail(`Run the row "${row.name}" on Node 24 too`);
  const [peer] = [...row.peers, ...(row.references ?? [])];
  const target = row.target ? `${short(row.target)}×` : row.limit ? `under ${row.limit}` : '';
  return row.ours.map(({ contender, median }, i) => {
    const way = contender.replace(/^green-arena,? ?/, '');
    return [
      i === 0 ? row.name : '',
      i === 0 ? (WORK[row.name] ?? '') : `With ${way}`,
      row.unit,
      short(median),
      i === 0 && peer ? `${peer.contender.replace(/[/,].*/, '')} ${short(peer.median)}` : '',
      verdictOf(row, contender),
      verdictOf(on24, contender),
      target,
    ];
  });
}

const head = ['Row', 'Work', 'Unit', 'green-arena', 'Best peer', 'Node 20', 'Node 24', 'Target'];
const table = [head, head.map(() => '-'), ...rows.flatMap(linesOf)].map((cells) => `| ${cells.join(' | ')} |\n`);
const text = readFileSync(page, 'utf8').replace(/^(\|.*\n)+/m, () => table.join(''));
writeFileSync(page, await format(text, { ...(await resolveConfig(page)), filepath: page }));
