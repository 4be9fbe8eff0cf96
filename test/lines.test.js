const { execFileSync } = require('node:child_process');
const { createReadStream, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { PassThrough, Readable } = require('node:stream');
const { setImmediate } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const fc = require('fast-check');
const { Arena, DebugScheduler, SharedMap, parallelLines, shutdown, spawn, wait } = require('green-arena');
const { printed, root, runNode, runProgram, withFolder } = require('./support/programs');
const { describeSchedulers, sharedInts, times } = require('./support/schedulers');
const { add, echo } = require('./tasks/basic');
const tasks = require('./tasks/sharing');

const SEED = { seed: 20270105, numRuns: 25 };
const withFile = (text, use) => withFolder({ 'log é.txt': text }, (folder) => use(join(folder, 'log é.txt')));
const numbered = (count) => times(count, (i) => `line ${i}\n`).join('');
const linesOf = (source) => parallelLines(source, tasks.same, tasks.join);

async function byReadline(text) {
  const lines = [];
  const input = Readable.from([Buffer.from(text.replace(/^\ufeff/, ''))]);
  for await (const line of createInterface({ input, crlfDelay: Infinity })) lines.push(line);
  return lines;
}

/** Text is cut between the halves of a character, and bytes come in one buffer that is filled again. */
async function* inChunks(whole, size, room = Buffer.alloc(size)) {
  for (let at = 0; at < whole.length; at += size) {
    yield typeof whole === 'string' ? whole.slice(at, at + size) : room.subarray(0, whole.copy(room, 0, at, at + size));
  }
}

const anyText = fc
  .tuple(
    fc.constantFrom('', '\ufeff'),
    fc.array(fc.constantFrom('\n', '\r\n', '\r', 'a', 'word ', 'é', '€', '😀', '\ufeff', 'long '.repeat(20)), {
      maxLength: 150,
      size: 'max',
    }),
  )
  .map(([bom, parts]) => bom + parts.join(''));

describeSchedulers(({ within }) => {
  test.each([
    ['synchronous', tasks.same],
    ['async', tasks.sameLater],
  ])('a %s body gets the lines that readline gives, from a file or a stream', (_, body) => {
    const check = (text, size) =>
      withFile(text, async (path) => {
        const sources = [path, inChunks(text, size), inChunks(Buffer.from(text), size)];
        const results = await Promise.all(
          sources.map((source) => within(() => parallelLines(source, body, tasks.join))),
        );
        const expected = await byReadline(text);
        expect(results).toEqual([expected, expected, expected]);
      });
    return fc.assert(fc.asyncProperty(anyText, fc.integer({ min: 1, max: 40 }), check), SEED);
  });
});

describe('parallelLines', () => {
  afterAll(() => shutdown());

  test.each([
    ['an empty file', ''],
    ['only a BOM', '\ufeff'],
    ['one ending', '\r'],
    ['a line of many megabytes', `first\r\n${'€a'.repeat(3e6)}\r\nlast`],
    ['many megabytes of lines that end in CR', 'a line of some length, é\r'.repeat(200_000)],
    ['many megabytes of empty lines that end in CRLF', `a${'\r\n'.repeat(300_000)}`],
  ])('gives what readline gives for %s', (_, text) =>
    withFile(text, async (path) => {
      const expected = JSON.stringify(await byReadline(text));
      for (const source of [pathToFileURL(path), createReadStream(path), inChunks(text, 1e9, null)]) {
        expect(JSON.stringify(await linesOf(source)) === expected).toBe(true);
      }
    }),
  );

  test('cuts a text into the same batches, however it arrives, and never into an empty one', async () => {
    const text = `${numbered(3000)}${'x'.repeat(5000)}\n${numbered(100)}`;
    const sizesOf = (source) => parallelLines(source, tasks.batch, tasks.join);
    const [first, ...others] = await Promise.all([7, 1000, 1e6].map((size) => sizesOf(inChunks(text, size))));
    expect(others).toEqual([first, first]);
    expect([first.length > 10, [...first, ...(await withFile(text, sizesOf))].includes(0)]).toEqual([true, false]);
  });

  test('reads a pipe by its path, also under wait, and stdin', () =>
    withFolder({}, async (folder) => {
      const pipe = join(folder, 'pipe');
      execFileSync('mkfifo', [pipe]);
      const writing = writeFile(pipe, 'a\nb');
      expect(await linesOf(pipe)).toEqual(['a', 'b']);
      await writing;
      const program = join(root, 'test', 'programs', 'lines.js');
      for (const scenario of ['stdin', 'stdin by its path']) {
        const command = ['-c', 'printf "a\\nb\\n" | "$@"', '-', process.execPath, program, scenario];
        expect(await runNode(command, folder, 'sh')).toEqual(printed('2\n'));
      }
    }));

  test.each([
    ['a debug scheduler', () => new DebugScheduler()],
    ['one lane of its own', () => new Arena({ lanes: 1 })],
  ])('works on %s', (_, make) =>
    withFile(numbered(500), async (path) => {
      for (const source of [path, createReadStream(path)]) {
        expect((await make().execute(() => [linesOf(source)])[0]).length).toBe(500);
      }
    }),
  );

  test('takes futures as arguments, and a body that waits or has a timeout', () =>
    withFile(numbered(500), async (path) => {
      const counts = new SharedMap();
      for (const body of [tasks.countInLoop, tasks.countInLoop.with({ timeout: 60_000 })]) {
        expect(wait(parallelLines(path, body, undefined, spawn(echo, counts)))).toBeUndefined();
        await parallelLines(createReadStream(path), body, undefined, spawn(echo, counts));
      }
      expect(counts.get('lines')).toBe(2000);
    }));

  test('goes on with a file that is deleted meanwhile, and leaves no descriptor open', () =>
    withFile('', async (path) => {
      const countOpen = () => readdirSync('/dev/fd').length;
      const arena = new Arena({ lanes: 1 });
      await arena.initialize();
      const before = countOpen();
      for (let i = 0; i < 200; i++) {
        writeFileSync(path, 'a\nb');
        const lines = arena.execute(() => linesOf(path));
        rmSync(path);
        expect(await lines).toEqual(['a', 'b']);
      }
      expect(countOpen()).toBeLessThan(before + 20);
    }));

  test("fails with Node's own error for a file that cannot be read, and with that of a source", async () => {
    const path = join(root, 'missing é');
    await expect(linesOf(path)).rejects.toMatchObject({ code: 'ENOENT', syscall: 'open', path });
    await expect(linesOf(root)).rejects.toMatchObject({ code: 'EISDIR' });
    await expect(linesOf(createReadStream(path))).rejects.toMatchObject({ code: 'ENOENT' });
    await expect(linesOf(Readable.from([{}]))).rejects.toThrow('bytes or text');
    await expect(linesOf(inChunks(Buffer.from('\ufeffa', 'utf16le'), 9))).rejects.toThrow('Save it as UTF-8');
    expect(() => linesOf(['a'])).toThrow('a path, a file URL or a stream');
  });

  test("says where the batch of a body's error began, and closes the source", () =>
    withFile(numbered(5000), async (path) => {
      const quiet = new PassThrough();
      quiet.write(numbered(5000));
      for (const source of [path, quiet]) {
        const error = await parallelLines(source, tasks.refuse, undefined, 'line 3000').catch((thrown) => thrown);
        const [, first, offset] = /^(.*) \(in the lines from byte (\d+) of .*\)$/.exec(error.message);
        expect(error).toMatchObject({ name: 'SyntaxError', code: 'E_BAD', byteOffset: Number(offset) });
        expect(numbered(5000).startsWith(`${first}\n`, error.byteOffset)).toBe(true);
      }
      expect(quiet.destroyed).toBe(true);
    }));

  test('refuses a body that collects into a copy', () =>
    withFile(numbered(50), async (path) => {
      for (const source of [path, createReadStream(path)]) {
        await expect(parallelLines(source, tasks.keepLines, undefined, [])).rejects.toThrow('argument kept (args[0]');
      }
    }));

  test('without a combine does not keep the lines of a slow source waiting', async () => {
    const [source, counts] = [new PassThrough(), new SharedMap()];
    const counting = parallelLines(source, tasks.countLines, undefined, counts);
    const dependant = spawn(echo, spawn(echo, counting));
    for (const future of [counting, dependant]) expect(() => wait(future)).toThrow('Await it');
    source.write('a\nb');
    while (!counts.has('a')) await setImmediate();
    counting.cancel();
    await expect(counting).rejects.toMatchObject({ name: 'AbortError' });
    expect([source.destroyed, ...counts.keys()]).toEqual([true, 'a']);
  });

  test('starts nothing for a stream that is locked', () => {
    const locked = new ReadableStream();
    locked.getReader();
    expect(() => linesOf(locked)).toThrow('locked');
  });

  test("makes a stream's batches larger for a large argument, also the value of a future", async () => {
    const sizesWith = (value) => parallelLines(inChunks(numbered(9000), 500), tasks.batch, tasks.join, value);
    const [small, large] = await Promise.all([0, 2000].map((n) => sizesWith(spawn(echo, times(n, Number)))));
    expect([small.length > 100, large.length, large.reduce((a, b) => a + b)]).toEqual([true, 3, 9000]);
  });

  test('reads only a bounded distance ahead of the body', async () => {
    const gate = sharedInts();
    let read = 0;
    async function* source() {
      for (; read < 5000; read++) yield numbered(10);
    }
    const counting = parallelLines(source(), tasks.linesAtGate, add, gate);
    for (let last = -1; last !== read;) await spawn(echo, (last = read)).then(() => setImmediate());
    expect(read).toBeLessThan(100);
    Atomics.store(gate, 0, 1);
    expect(await counting).toBe(50_000);
  });
});

test.each(['large file', 'large stream'])('nothing leaks in a %s', async (scenario) => {
  expect(await runProgram('lines.js', scenario)).toEqual(printed('flat\n'));
});
