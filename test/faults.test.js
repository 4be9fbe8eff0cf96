const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { closeSync, openSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { printed, root, runProgram, withFolder } = require('./support/programs');

const program = join(root, 'test', 'programs', 'faults.js');

test.each([
  ['exit', 'process.exit(9)'],
  ['heap', 'out of memory'],
  ['exception', 'from a timer'],
  ['rejection', 'left unhandled'],
])('a lane that dies by %s under a blocked main thread costs one task, which ran once', async (how, cause) => {
  const { code, stdout, stderr } = await runProgram('faults.js', how);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/^LaneLostError 1,100 /);
  expect(stdout).toContain(cause);
});

test('resourceLimits can give tasks more stack', async () => {
  expect(await runProgram('faults.js', 'stack')).toEqual(printed('1000000\n'));
});

test('of a million tasks, each settles once and as its own kind does, whatever the others do', async () => {
  const { code, stdout, stderr } = await runProgram('chaos.js', '20270104');
  expect([code, stderr.replaceAll(/^green-arena: .* no running task: .*\n( .*\n)*/gm, '')]).toEqual([0, '']);
  const { right, AbortError, TimeoutError, LaneLostError, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({ harmed: [], notOnce: 0, runTwice: 0, wentOn: 0, miscounted: 0, torn: 0, left: 0 });
  expect(right).toBeGreaterThan(950_000);
  expect(Math.min(AbortError, TimeoutError, LaneLostError)).toBeGreaterThan(10);
});

describe('the output of several lanes is whole, and written before their results', () => {
  const describeLines = (text) =>
    text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => `${[...new Set(line)].join('')}${line.length}`)
      .sort();
  const expected = ['a', 'b', 'c'].flatMap((letter) => Array(6).fill(`${letter}300000`));

  /** Both of the command's descriptors lead to one pipe, which is read with pauses. */
  async function readSlowly(command, args) {
    const env = { ...process.env, NODE: process.execPath, PROGRAM: program, TERM: 'xterm', FORCE_COLOR: undefined };
    let text = '';
    for await (const chunk of spawn(command, args, { env, stdio: ['ignore', 'pipe', 'ignore'] }).stdout) {
      text += await setTimeout(1, chunk);
    }
    return text;
  }

  const inTerminal = (scenario) =>
    readSlowly('python3', [
      '-c',
      'import pty, sys; pty.spawn(sys.argv[1:], stdin_read=lambda _: b"")',
      ...[process.execPath, program, scenario],
    ]);

  test('to a slow pipe', async () => {
    expect(describeLines(await readSlowly('sh', ['-c', 'exec "$NODE" "$PROGRAM" output 2>&1']))).toEqual(expected);
  });

  test('to a file', () =>
    withFolder({}, async (folder) => {
      const file = openSync(join(folder, 'log'), 'a');
      await once(spawn(process.execPath, [program, 'output'], { stdio: ['ignore', file, file] }), 'exit');
      closeSync(file);
      expect(describeLines(readFileSync(join(folder, 'log'), 'utf8'))).toEqual(expected);
    }));

  test('to a terminal, which a lane knows for one', async () => {
    expect(describeLines(await inTerminal('output'))).toEqual(expected);
    expect(await inTerminal('terminal')).toContain('true');
  });
});

test.each([
  ['no listener', [null, 'SIGINT'], 'blocked\n'],
  ['listener that exits', [42, null], 'blocked\n'],
  ['listener that ends the wait', [0, null], 'blocked\nSIGINT\n'],
  ['listener that needs the event loop', [null, 'SIGINT'], 'blocked\nblocked\n'],
])('Ctrl-C ends a process that is blocked in wait: %s', async (scenario, ending, output) => {
  const child = spawn(process.execPath, [program, scenario], { stdio: ['ignore', 'pipe', 'inherit'] });
  let text = '';
  child.stdout.on('data', (chunk) => {
    text += chunk;
    if (text.endsWith('blocked\n')) child.kill('SIGINT');
  });
  expect([await once(child, 'close'), text]).toEqual([ending, output]);
});

test.each([
  'arguments and results',
  'values of partial',
  'channels with values in them',
  'groups and arenas',
  'arenas with their own lanes',
  'blobs',
])('what nothing refers to is freed: %s', async (scenario) => {
  expect(await runProgram('freed.js', scenario, '--expose-gc')).toEqual(printed('flat\n'));
});
