const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const { runNode, withFolder } = require('./support/programs');

const runExample = (file, ...args) => runNode(['--import', 'tsx', join('examples', file), ...args]);

describe('the log example', () => {
  test('counts a log that it generates, and shows its progress', async () => {
    const { code, stdout, stderr } = await runExample('log/main.mts');
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/parallel 5,000,000 lines\n[^]*serial +5,000,000 lines\n$/),
    ]);
    expect(stdout).toMatch(/5,000,000 lines .* agree[^]*\nserial +[\d.]+ s\nparallel +[\d.]+ s/);
  });

  test("counts a user's file, and says what is wrong with one that is missing", () =>
    withFolder({ 'my log é': '\ufeffé 1\r\nb 2\r\né 3\r' }, async (folder) => {
      expect((await runExample('log/main.mts', join(folder, 'my log é'))).stdout).toMatch(
        /3 lines begin with 2 .*\n +2 {2}é\n/,
      );
      expect(await runExample('log/main.mts', folder)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('no file'),
      });
    }));
});

describe('the minify example', () => {
  test("handles a user's folder, and changes nothing in it", async () => {
    const files = {
      'a.js': '\ufeffexport const answer = 6 * 7;\r\n',
      'sub folder/é.cjs': 'module.exports = 1 + 1;',
      'broken.js': '\nlet = = ;',
      'notes.txt': 'not JavaScript',
    };
    await withFolder(files, async (folder) => {
      const { code, stdout, stderr } = await runExample('minify/main.mts', folder);
      expect(code).toBe(0);
      expect(stderr).toContain('parallel 3/3');
      expect(stdout).toMatch(
        /Skipped broken\.js: line 2.*\n56 bytes became 40\..*equals.*\nserial +[\d.]+ s\nparallel +[\d.]+ s/,
      );
      expect(readdirSync(folder, { recursive: true })).toHaveLength(5);
      for (const [name, text] of Object.entries(files)) expect(readFileSync(join(folder, name), 'utf8')).toBe(text);
    });
  });

  test('says what is wrong with a folder that is missing or has no sources', async () => {
    await withFolder({}, async (folder) => {
      expect(await runExample('minify/main.mts', folder)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('no .js'),
      });
      expect(await runExample('minify/main.mts', join(folder, 'missing'))).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('no such file or directory'),
      });
    });
  });
});

test.each(['cholesky', 'conjugate-gradient'])(
  'the %s example agrees with its serial run, with one slot and with all',
  async (name) => {
    const { code, stdout, stderr } = await runExample(`${name}/main.mts`);
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/1 slot .*identical/s);
    expect(Number(/Error: (\S+)/.exec(stdout)[1])).toBeLessThan(1e-6);
  },
);

test('the server example gives right answers under load, on both kinds of thread', async () => {
  const { code, stdout, stderr } = await runExample('server/main.mts', '0.2');
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/green-arena .*p99 +[\d.]+ ms.*\npiscina .*p99 +[\d.]+ ms/);
});

test('the Mandelbrot example makes one picture in C, in TypeScript and serially', () =>
  withFolder({}, async (folder) => {
    const file = join(folder, 'set.png');
    expect(await runExample('mandelbrot/main.mts', file)).toMatchObject({ code: 0, stderr: '' });
    const { width, data } = require('pngjs').PNG.sync.read(readFileSync(file));
    const greyAt = (column, row) => data[4 * (row * width + column)];
    expect([width, greyAt(880, 450), greyAt(0, 0)]).toEqual([1200, 0, 15]);
  }));

test('the OpenTelemetry example keeps each request in one trace, across threads', async () => {
  const { stdout, stderr } = await runExample('opentelemetry/main.mts');
  const spans = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const parentOf = (span) => spans.find(({ spanId, traceId }) => spanId === span.parent && traceId === span.traceId);
  const links = spans.map((span) => `${span.threadId > 0 ? 'lane' : 'main'} ${span.name} < ${parentOf(span)?.name}`);
  expect([stderr, ...links.sort()]).toEqual([
    '',
    ...['a', 'b'].map((word) => `lane digest ${word} < split a b`),
    ...['c', 'd'].map((word) => `lane digest ${word} < split c d`),
    ...['a b', 'c d'].map((text) => `lane split ${text} < request ${text}`),
    ...['a b', 'c d'].map((text) => `main request ${text} < undefined`),
  ]);
});

test('the NDJSON example gives the same output in parallel', async () => {
  const { code, stdout, stderr } = await runExample('ndjson/main.mts', '20');
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/^serial .*\nparallel .*\nThe outputs are identical/);
});

test('the blur example softens the edges of a chessboard, and leaves the middle of its squares', () =>
  withFolder({}, async (folder) => {
    const file = join(folder, 'blurred.png');
    expect(await runExample('blur/main.mts', file)).toMatchObject({ code: 0, stderr: '' });
    const { width, data } = require('pngjs').PNG.sync.read(readFileSync(file));
    const redAt = (column, row) => data[4 * (row * width + column)];
    expect([redAt(50, 50), redAt(150, 50), redAt(99, 50) + redAt(100, 50), redAt(50, 99) > 100]).toEqual([
      0,
      255,
      255,
      true,
    ]);
  }));
