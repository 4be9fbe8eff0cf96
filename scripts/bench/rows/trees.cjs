// Real parsers over hundreds of files. Each task reads one and returns all that its parser has made of it.
const { deepStrictEqual } = require('node:assert');
const { readdirSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { pools, start } = require('../contenders.cjs');
const { expect, timeWarm } = require('../timing.cjs');
const work = require('../work.cjs');

const MOST_FILES = 750;

function filesIn(folder, pattern) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return names
    .sort()
    .slice(0, MOST_FILES)
    .map((name) => join(folder, name));
}

const folderOf = (name) => dirname(require.resolve(name));

/** `sizeOf` is a cheap check of each result. They are compared in full after the timing. */
const rowFor = (parser, findFiles, sizeOf) => ({
  unit: 'ms',
  target: 1.5,
  rounds: 3,
  ours: ['green-arena'],
  peers: pools.filter((name) => !name.endsWith('/1')),
  async measure(contender, threads) {
    const parse = (await start(contender, threads)).method(parser);
    const files = findFiles();
    const round = () => Promise.all(files.map((file) => parse(file)));
    let sizes;
    const ms = await timeWarm(async () => {
      const found = (await round()).map(sizeOf).join();
      expect(found, (sizes ??= found));
    });
    const sample = files.filter((_, i) => i % 25 === 0);
    for (const file of sample) deepStrictEqual(await parse(file), structuredClone(work[parser](file)));
    return ms;
  },
});

exports.trees = rowFor(
  'parseWithAcorn',
  () => filesIn(join(folderOf('three'), '..', 'src'), /\.js$/),
  (program) => program.body.length,
);

exports['trees, Babel'] = rowFor(
  'parseWithBabel',
  () => filesIn(folderOf('eslint'), /\.js$/),
  (file) => file.program.body.length,
);

exports['trees, markdown-it'] = rowFor(
  'parseMarkdown',
  () => filesIn(join(folderOf('eslint'), '..', '..'), /^[^/]+\/README\.md$/),
  (tokens) => tokens.length,
);
