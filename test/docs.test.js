// Checks every fenced block of the manual, in a copy of the project test/docs.
//
// A block whose first line is `// NAME` is saved under that name. What a program prints has to be what the comments
// after its calls of console.log say, with ", " between the lines of one call.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, dirname, join } = require('node:path');
const markdown = require('markdown-it')();
const { scripts } = require('../package.json');
const { printed, root, runNode } = require('./support/programs');

const manual = fs.readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md') && name !== 'api.md');
const pages = ['README.md', 'CONTRIBUTING.md', ...manual.map((name) => `docs/${name}`)];

const snippets = pages.flatMap((page) =>
  markdown
    .parse(fs.readFileSync(join(root, page), 'utf8'), {})
    .filter(({ type }) => type === 'fence' || type === 'code_block')
    .map(({ info: language, content: code, map: [line] }) => ({
      place: `${page}:${line + 1}`,
      file: /^\/\/ (\S+\.\w+)\n/.exec(code)?.[1] ?? `${basename(page, '.md')}-${line + 1}.${language}`,
      language,
      code,
    })),
);
const written = (...languages) => snippets.filter(({ language }) => languages.includes(language));
const isJestTest = ({ file }) => file.includes('.test.');

let folder;

beforeAll(() => {
  folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'green arena é-')));
  fs.cpSync(join(__dirname, 'docs'), folder, { recursive: true });
  fs.mkdirSync(join(folder, 'node_modules'));
  fs.symlinkSync(root, join(folder, 'node_modules', 'green-arena'));
  for (const name of ['tsx', '@types']) {
    fs.symlinkSync(join(root, 'node_modules', name), join(folder, 'node_modules', name));
  }
  for (const { file, code } of snippets) fs.writeFileSync(join(folder, file), code);
  for (const { code } of written('sh')) if (code.startsWith('cc ')) execFileSync('sh', ['-c', code], { cwd: folder });
});

afterAll(() => fs.rmSync(folder, { recursive: true }));

test('every block is in a language that is checked here, or is output', () => {
  expect(snippets).toEqual(written('ts', 'js', 'c', 'sh', 'text'));
});

test('the TypeScript passes strict checks', async () => {
  expect(await runNode([require.resolve('typescript/bin/tsc')], folder)).toEqual(printed(''));
});

test.each(written('ts', 'js').filter((snippet) => !isJestTest(snippet)))(
  '$place prints what it says',
  async ({ file, code }) => {
    const stated = Array.from(code.matchAll(/console\.log\(.*; \/\/ (.*)/g), ([, text]) => text);
    const { stdout, ...end } = await runNode(['--import', 'tsx', file], folder);
    expect(end).toEqual({ code: 0, stderr: '' });
    expect(stdout.trimEnd().replaceAll('\n', ', ')).toBe(stated.join(', '));
  },
);

test.each(snippets.filter(isJestTest))('$place passes under jest', async ({ file }) => {
  const jest = join(dirname(require.resolve('jest/package.json')), 'bin', 'jest.js');
  expect(await runNode([jest, '--runTestsByPath', file], folder)).toMatchObject({ code: 0 });
});

test.each(written('c'))("$place is built by the manual's own command", ({ file }) => {
  expect(fs.readdirSync(folder)).toContain(file.replace(/\.c$/, '.so'));
});

// These would install, build or measure, so they are only parsed.
test.each(written('sh'))('$place is shell, and names scripts that exist', ({ file, code }) => {
  execFileSync('sh', ['-n', file], { cwd: folder });
  const named = Array.from(code.matchAll(/^npm run (?:-s )?(\S+)/gm), ([, name]) => name);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});
