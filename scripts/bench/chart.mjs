// node scripts/bench/chart.mjs [JSON [SVG]]
// Draws the headline ratios from what `npm run -s bench -- --json` has printed.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, root } from '../shell.mjs';

const [input = join(root, 'docs', 'benchmarks.json'), output = join(root, 'docs', 'images', 'ratios.svg')] =
  process.argv.slice(2);

const HEADLINES = {
  tiny: 'a task that adds two numbers',
  object: 'a task that echoes an object',
  latency: 'one awaited call',
  blocking: 'one blocking call',
  nested: 'fib(30), a task for each call',
  'fork-join': 'fib(42), with a cutoff',
  'fine work': 'rendering small React pages',
  'coarse work': 'terser over the three package',
  trees: 'acorn, returning each tree',
  'group-by': 'counting a million keys',
  sleepers: '100,000 sleeping tasks',
  'channel stream': 'numbers through a channel',
  'behind hogs': 'a short task among long ones',
  parallelMap: 'doubling a million numbers',
  start: 'from import to the first result',
};

const WIDTH = 880;
const MARGIN = 16;
const ROW_HEIGHT = 26;
const BAR_HEIGHT = 16;
const COLUMN = { work: 142, plotLeft: 356, plotRight: 680, peer: 756 };
const PLOT_TOP = 64;
/** The chart brings its own background, since an image cannot know that of the page. */
const COLOUR = {
  paper: '#ffffff',
  grid: '#d1d9e0',
  ink: '#1f2328',
  faint: '#59636e',
  faster: '#1a7f37',
  slower: '#bc4c00',
};

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const times = (ratio) => `${Number(ratio.toPrecision(3)).toLocaleString('en')}×`;

function element(name, attributes, ...children) {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? Number(value.toFixed(1)) : value}"`,
  );
  return `<${name}${pairs.join('')}>${children.join('\n')}</${name}>`;
}

const label = (x, y, text, attributes) => element('text', { x, y, fill: COLOUR.ink, ...attributes }, escaped(text));

/** Our first contender is the plain way to do the work, and the peers come best first. */
function barOf(rows, name) {
  const row = rows.find((candidate) => candidate.name === name);
  if (!(row?.ours[0].ratio > 0)) fail(`${input} has no ratio for the row "${name}". Run the benchmark with that row`);
  // What follows a slash or a comma is the peer's setting.
  const peer = row.peers[0].contender.split(/[/,]/)[0];
  return { name, ratio: row.ours[0].ratio, peer: peer === 'go' ? 'Go' : peer };
}

function chartOf(bars, machine) {
  const powers = bars.map(({ ratio }) => Math.log10(ratio));
  const [least, most] = [Math.min(Math.log10(0.5), ...powers), Math.max(1, ...powers)];
  const xOf = (power) => COLUMN.plotLeft + ((power - least) / (most - least)) * (COLUMN.plotRight - COLUMN.plotLeft);
  const bottom = PLOT_TOP + bars.length * ROW_HEIGHT;
  const height = bottom + 52;

  const grid = [];
  for (let power = Math.ceil(least); power <= most; power++) {
    const x = xOf(power);
    grid.push(
      element('line', { x1: x, x2: x, y1: PLOT_TOP, y2: bottom, stroke: power === 0 ? COLOUR.ink : COLOUR.grid }),
      label(x, bottom + 16, times(10 ** power), { fill: COLOUR.faint, 'text-anchor': 'middle' }),
    );
  }

  const rows = bars.flatMap(({ name, ratio, peer }, index) => {
    const middle = PLOT_TOP + (index + 0.5) * ROW_HEIGHT;
    const baseline = middle + 4.5;
    const [left, right] = [xOf(0), xOf(powers[index])].sort((a, b) => a - b);
    const fill = ratio < 1 ? COLOUR.slower : COLOUR.faster;
    return [
      label(MARGIN, baseline, name, { 'font-weight': 'bold' }),
      label(COLUMN.work, baseline, HEADLINES[name], { fill: COLOUR.faint }),
      element('rect', { x: left, y: middle - BAR_HEIGHT / 2, width: right - left, height: BAR_HEIGHT, fill }),
      label(right + 6, baseline, times(ratio), { fill, 'font-weight': 'bold' }),
      label(COLUMN.peer, baseline, peer),
    ];
  });

  const title = 'How many times faster than the best peer';
  return element(
    'svg',
    {
      xmlns: 'http://www.w3.org/2000/svg',
      width: WIDTH,
      height,
      viewBox: `0 0 ${WIDTH} ${height}`,
      'font-family': 'Helvetica, Arial, sans-serif',
      'font-size': 13,
    },
    element('title', {}, title),
    element('rect', {
      x: 0.5,
      y: 0.5,
      width: WIDTH - 1,
      height: height - 1,
      rx: 6,
      fill: COLOUR.paper,
      stroke: COLOUR.grid,
    }),
    label(MARGIN, 30, title, { 'font-size': 16, 'font-weight': 'bold' }),
    label(MARGIN, 50, 'On a log scale. Under 1×, the peer is faster.', { fill: COLOUR.faint }),
    label(COLUMN.peer, 50, 'Best peer', { fill: COLOUR.faint }),
    ...grid,
    ...rows,
    label(MARGIN, height - 14, machine, { fill: COLOUR.faint }),
  );
}

if (!existsSync(input)) fail(`There is no ${input}. Write it with: npm run -s bench -- --json > docs/benchmarks.json`);
const { machine, rows } = JSON.parse(readFileSync(input, 'utf8'));
const bars = Object.keys(HEADLINES).map((name) => barOf(rows, name));
bars.sort((a, b) => b.ratio - a.ratio);
writeFileSync(output, `${chartOf(bars, machine)}\n`);
