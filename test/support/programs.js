const { execFile } = require('node:child_process');
const { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { dirname, join } = require('node:path');

const root = join(__dirname, '..', '..');
/** Only the way out of a hang. */
const TIMEOUT_MS = 300_000;

function runNode(args, cwd = root, node = process.execPath) {
  return new Promise((resolve) => {
    const options = { cwd, timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 };
    execFile(node, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.signal ?? error.code) : 0, stdout, stderr }),
    );
  });
}

/** Writes `files` into a folder whose name has a space and an accent, and calls `use` with it. */
async function withFolder(files, use) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'green arena é-')));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs Node in a project that has these files and depends on green-arena and tsx. */
function runProject(files, args) {
  return withFolder(files, (folder) => {
    mkdirSync(join(folder, 'node_modules'), { recursive: true });
    symlinkSync(root, join(folder, 'node_modules', 'green-arena'));
    symlinkSync(join(root, 'node_modules', 'tsx'), join(folder, 'node_modules', 'tsx'));
    return runNode(args, folder);
  });
}

/** Runs one scenario of a file in test/programs. */
const runProgram = (file, scenario, ...nodeOptions) =>
  runNode([...nodeOptions, join(root, 'test', 'programs', file), scenario]);

const printed = (stdout) => ({ code: 0, stdout, stderr: '' });

module.exports = { printed, root, runNode, runProgram, runProject, withFolder };
