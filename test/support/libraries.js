const { execFileSync } = require('node:child_process');
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { includeDir } = require('green-arena');

const folder = mkdtempSync(join(tmpdir(), 'green arena é-'));
const removeFolder = () => rmSync(folder, { recursive: true });
// The soak runs without jest.
if (typeof afterAll === 'function') afterAll(removeFolder);
else process.on('exit', removeFolder);

/** Builds a library with one command, from a file of test/libraries or any other, and returns its path. */
exports.compile = (source) => {
  const library = join(folder, `${basename(source)}.so`);
  const flags = ['-O1', '-Wall', '-Werror', '-shared', '-fPIC', '-I', includeDir];
  execFileSync(source.endsWith('.c') ? 'cc' : 'c++', [
    ...flags,
    resolve(__dirname, '..', 'libraries', source),
    '-o',
    library,
  ]);
  return library;
};
