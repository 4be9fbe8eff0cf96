// A lane ends as a process does, and sees the program as it is now.
const { execFile, spawn: startProcess } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readFileSync, symlinkSync, writeFileSync, mkdirSync } = require('node:fs');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');
const { promisify } = require('node:util');
const { Arena, importTask, shutdown, spawn, wait } = require('green-arena');
const { printed, root, runProject, withFolder } = require('./support/programs');
const { times } = require('./support/schedulers');
const tasks = require('./tasks/program');

const program = join(root, 'test', 'programs', 'endings.js');
const run = (cwd, args, SINK) =>
  promisify(execFile)(process.execPath, [program, ...args], { cwd, env: { ...process.env, SINK } });
const runAlone = (...args) => withFolder({}, (folder) => run(folder, args));

afterEach(() => shutdown());

describe('what a task has left open does not keep the program from ending', () => {
  const endWith = (scenario, what) =>
    withFolder({}, async (folder) => {
      const { stderr } = await run(folder, [scenario, what]);
      return { stderr, hasRunExitHook: existsSync(join(folder, 'exits')) };
    });

  test.concurrent.each([
    ['endless requests', 'leave', /still in flight after 20 s/, true],
    ['endless listener', 'leave', /^$/, false],
    ['endless listener', 'leave and shut down', /^$/, false],
    ['listener that starts tasks', 'leave and shut down', /on a lane that is ending/, true],
    ...['interval', 'distant timer', 'server', 'endless immediates'].map((what) => [what, 'leave', /^$/, true]),
    ['interval', 'leave and shut down', /^$/, true],
  ])('%s: %s', async (what, scenario, stderr, hasRunExitHook) => {
    expect(await endWith(scenario, what)).toEqual({ stderr: expect.stringMatching(stderr), hasRunExitHook });
  });
});

describe.each(['stream', 'logger', 'gzip', 'late hook'])('no row that tasks have given to a %s is lost', (sink) => {
  const endings = ['the program ends', 'shutdown', 'its arena closes', 'it retires', 'it is recycled'];
  // In haste, a timer is not waited for.
  if (sink !== 'late hook') endings.push('process.exit()', 'a later task has a stray error');
  test.each(endings)('when %s', (ending) =>
    withFolder({}, async (folder) => {
      const { stdout, stderr } = await run(folder, [ending], sink);
      expect([stdout || (await run(folder, ['count'], sink)).stdout, stderr]).toEqual(['2000\n', '']);
    }),
  );
});

test('what beforeExit has started through the library finishes too', () =>
  withFolder({}, async (folder) => {
    expect((await run(folder, ['shutdown'], 'hook that sleeps')).stdout).toBe('2000\n');
  }));

test('shutdown ends although each lane has an interval that starts tasks', async () => {
  const files = {
    'work.js': `const { isMain, spawn, task } = require('green-arena');
      const flush = (exports.flush = task(module, () => {}));
      if (!isMain()) setInterval(() => spawn(flush), 300);`,
    'main.js': `const { shutdown, spawn } = require('green-arena');
      spawn(require('./work').flush).then(() => shutdown()).then(() => console.log('ended'));`,
  };
  expect(await runProject(files, ['main.js'])).toMatchObject({ code: 0, stdout: 'ended\n' });
});

test.each(['timer', 'child process', 'stream'])('a lane with a live %s ends only after it', async (what) => {
  for (const recycles of ['', 'yes']) expect((await runAlone('outlive idleness', what, recycles)).stdout).toBe('1\n');
});

test("the program's exit listeners still find the lanes as they were", async () => {
  expect((await runAlone('state in an exit listener')).stdout).toBe('kept\n');
});

test.each(['shutdown', 'force'])('the children of a lane and of its Workers leave no zombies after %s', async (how) => {
  expect((await runAlone('zombies', how)).stdout).toBe('reaped\n');
});

test('lanes that are stuck on a full stdout hold up neither stderr nor process.exit()', async () => {
  const child = startProcess(process.execPath, [program, 'full stdout']);
  child.stdout.pause();
  expect(await Promise.all([once(child, 'exit'), text(child.stderr)])).toEqual([[5, null], 'heard\n']);
  child.stdout.destroy();
});

describe('process.env', () => {
  test('is that of the test, at each task', async () => {
    for (const value of ['north', 'south', undefined]) {
      if (value) process.env.REGION = value;
      else delete process.env.REGION;
      expect(wait(times(4, () => spawn(tasks.variable, 'REGION')))).toEqual(times(4, () => value));
    }
  });

  test('is that of a program which has replaced it before loading the library', async () => {
    const main = `process.env = { ...process.env, REGION: 'east' };
      const { spawn, wait } = require('green-arena');
      console.log(wait(spawn(require(${JSON.stringify(require.resolve('./tasks/program'))}).variable, 'REGION')));`;
    expect(await runProject({ 'main.js': main }, ['main.js'])).toEqual(printed('east\n'));
  });

  test('is that of a program, whether it changes the object or replaces it, also for child processes', async () => {
    const main = `const { spawn, wait } = require('green-arena');
      const { variable, variableOfChild } = require(${JSON.stringify(require.resolve('./tasks/program'))});
      const real = process.env;
      for (const step of [() => (real.REGION = 'a'), () => (real.REGION = 'b'), () => (process.env = { ...real, REGION: 'c' }),
        () => (process.env.REGION = 'd'), () => (process.env = real)]) {
        step();
        console.log(wait([spawn(variable, 'REGION'), spawn(variableOfChild, 'REGION')]).join(''));
      }`;
    expect(await runProject({ 'main.js': main }, ['main.js'])).toEqual(printed('aa\nbb\ncc\ndd\nbb\n'));
  });
});

describe.each(['stdout', 'stderr'])('where the program has replaced %s.write', (name) => {
  test.each([
    'spawn(print, ...args)',
    'wait(spawn(print, ...args))',
    'new Arena({ maxConcurrency: 1 }).execute(() => wait(spawn(print, ...args)))',
  ])("a task's output goes through that, in order and before its result: %s", async (call) => {
    const main = `const { Arena, spawn, wait } = require('green-arena');
      const { print } = require(${JSON.stringify(require.resolve('./tasks/program'))});
      (async () => {
        const run = (chunks, args = ['${name}', chunks]) => ${call};
        const seen = [];
        await run(['direct ']);
        process.${name}.write = (chunk) => seen.push(chunk);
        await run(['é', Buffer.from('b'), ...Array(20).fill('x'.repeat(1e6)), 'last']);
        const summary = [seen.length, seen[0], Buffer.isBuffer(seen[1]), seen.at(-1)].join();
        delete process.${name}.write;
        await run([summary]);
      })();`;
    expect((await runProject({ 'main.js': main }, ['main.js']))[name]).toBe('direct 23,é,true,last');
  });
});

test.each(['cjs', 'mjs'])('node --watch restarts when a .%s module that only lanes load has changed', (kind) => {
  const source = (n) => `${kind === 'cjs' ? 'module.exports =' : 'export default'} () => ${n};`;
  const main = `const { importTask, spawn, wait } = require('green-arena');
    console.log('got', wait(spawn(importTask(module, './work.${kind}'))));`;
  return withFolder({ 'main.js': main, [`work.${kind}`]: source(1) }, async (cwd) => {
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(root, join(cwd, 'node_modules', 'green-arena'));
    const child = startProcess(process.execPath, ['--watch', 'main.js'], { cwd });
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    try {
      while (!output.includes('Completed')) await once(child.stdout, 'data');
      // Node says nowhere when it has begun to watch a file.
      for (; !output.includes('got 2'); await setTimeout(500)) writeFileSync(join(cwd, `work.${kind}`), source(2));
      expect(output).toMatch(/got 1[^]*got 2/);
    } finally {
      child.kill();
      await once(child, 'exit');
    }
  });
});

describe('a module that has failed to load', () => {
  const files = {
    'signer.mjs': "export { default } from './key.mjs';",
    'key.mjs': `import fs from 'node:fs';
      fs.appendFileSync(new URL('tries', import.meta.url), 'x');
      const key = fs.readFileSync(new URL('key', import.meta.url), 'utf8');
      export default () => key;`,
  };

  test.each([undefined, { lanes: 1 }])('is tried again by a later task, in the arena %j', (options) =>
    withFolder(files, async (folder) => {
      const [sign, arena] = [importTask(module, join(folder, 'signer.mjs')), new Arena(options)];
      await expect(arena.enqueue(sign)).rejects.toMatchObject({ code: 'ENOENT' });
      writeFileSync(join(folder, 'key'), 'secret');
      expect(await arena.enqueue(sign)).toBe('secret');
    }),
  );

  test('takes few new lanes if it keeps failing', () =>
    withFolder(files, async (folder) => {
      const sign = importTask(module, join(folder, 'signer.mjs'));
      for (let i = 0; i < 300; i++) await expect(spawn(sign)).rejects.toMatchObject({ code: 'ENOENT' });
      expect(readFileSync(join(folder, 'tries')).length).toBeLessThan(60);
    }));
});
