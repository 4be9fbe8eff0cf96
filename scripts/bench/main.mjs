// npm run bench -- [ROW…] [--json] [--threads N] [--rounds N]
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import rows from './rows.cjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, threads: { type: 'string' }, rounds: { type: 'string' } },
});
const threads = options.threads ?? String(availableParallelism());
const measurer = fileURLToPath(new URL('measure.cjs', import.meta.url));

function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return {
    median: (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2,
    least: sorted[0],
    most: sorted.at(-1),
  };
}

function runRow(name) {
  const row = rows[name];
  const samples = new Map([...row.ours, ...row.peers, ...(row.references ?? [])].map((contender) => [contender, []]));
  const digests = new Set();
  row.prepare?.();
  // Interleaved, so that a noisy minute falls on everyone.
  for (let round = 0; round < Number(options.rounds ?? row.rounds ?? 3); round++) {
    for (const [contender, figures] of samples) {
      const before = performance.now();
      const output = execFileSync(process.execPath, [measurer, name, contender, threads], { encoding: 'utf8' });
      figures.push(row.wholeProcess ? performance.now() - before : JSON.parse(output));
      if (row.wholeProcess && digests.add(output).size > 1) throw new Error(`${contender} gave another result`);
    }
  }
  const summary = (contender) => ({ contender, ...summarise(samples.get(contender)) });
  const peers = row.peers.map(summary).sort((a, b) => a.median - b.median);
  const ours = row.ours.map(summary).map((entry) => {
    const ratio = row.target || row.compare ? peers[0].median / entry.median : undefined;
    return { ...entry, ratio, met: row.target ? ratio >= row.target : row.limit && entry.median < row.limit };
  });
  return {
    name,
    unit: row.unit,
    target: row.target,
    limit: row.limit,
    ours,
    peers,
    references: row.references?.map(summary),
  };
}

function print({ name, unit, target, limit, ours, peers, references = [] }) {
  const short = (figure) => Number(figure.toPrecision(3));
  const goal = target ? `, target ${short(target)}×` : limit ? `, target under ${limit}` : '';
  console.log(`\n${name} (${unit}${goal})`);
  for (const { contender, median, least, most, ratio, met } of [...ours, ...peers, ...references]) {
    const verdict = [ratio && `${short(ratio)}×`, met !== undefined && (met ? 'met' : 'MISSED')].filter(Boolean);
    const spread = `${short(least)} to ${short(most)}`;
    console.log(
      `  ${contender.padEnd(28)}${String(short(median)).padStart(8)}   ${spread.padEnd(20)}${verdict.join(' ')}`.trimEnd(),
    );
  }
}

/** A row by its name, or else all whose names begin so. */
const rowsCalled = (name) =>
  Object.hasOwn(rows, name) ? [name] : Object.keys(rows).filter((row) => row.startsWith(name));
const names = positionals.length > 0 ? positionals.flatMap(rowsCalled) : Object.keys(rows);
const unknown = positionals.find((name) => rowsCalled(name).length === 0);
if (unknown) {
  console.error(`There is no row "${unknown}". The rows are: ${Object.keys(rows).join(', ')}`);
  process.exit(2);
}

const machine = `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} CPUs, ${threads} threads`;
if (options.json) {
  console.log(JSON.stringify({ machine, rows: names.map(runRow) }, undefined, 2));
} else {
  console.log(`${machine}. Medians, with the least and the most; ratios are against the best peer.`);
  for (const name of names) print(runRow(name));
}
