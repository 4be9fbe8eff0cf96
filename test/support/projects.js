// Runs the projects in test/projects against the packed package. Their tools are installed once, under build/.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { packedTarball } = require('./packed');
const { root, runNode, withFolder } = require('./programs');

const fixtures = join(root, 'test', 'projects');

const fetched = new Map();

/** The path of that version of Node, or with none of the tools' node_modules. */
function fetchOnce(version = '') {
  if (!fetched.has(version)) {
    const args = [join(root, 'scripts', 'project-tools.mjs'), version];
    const output = execFileSync(process.execPath, args, { encoding: 'utf8', env: process.env });
    fetched.set(version, output.trimEnd().split('\n').at(-1));
  }
  return fetched.get(version);
}

// Before any test's timeout is running.
const tools = fetchOnce();
const tarball = packedTarball();

/** Installs a copy of green-arena for the package in `folder`. Only that copy sees its dependencies. */
function installGreenArena(folder) {
  const installed = join(folder, 'node_modules', 'green-arena');
  fs.mkdirSync(join(installed, 'node_modules'), { recursive: true });
  execFileSync('tar', ['-xzf', tarball, '-C', installed, '--strip-components=1']);
  const { dependencies } = JSON.parse(fs.readFileSync(join(installed, 'package.json'), 'utf8'));
  for (const name of Object.keys(dependencies)) {
    fs.symlinkSync(join(root, 'node_modules', name), join(installed, 'node_modules', name));
  }
}

function filesOf(name) {
  const folder = join(fixtures, name);
  const paths = fs.readdirSync(folder, { recursive: true }).filter((path) => fs.statSync(join(folder, path)).isFile());
  // Git ignores node_modules, so a project keeps its dependencies under another name.
  return paths.map((path) => [
    path.replace(/^packages\//, 'node_modules/'),
    fs.readFileSync(join(folder, path), 'utf8'),
  ]);
}

/** The fixtures are ES modules. This edit makes one a CommonJS project. */
const asCommonJs = (text) =>
  text.replaceAll('import.meta,', 'module,').replace('"type": "module"', '"type": "commonjs"');

/** As Notepad saves sources. */
const withBomAndCrlf = (text, path) => (/\.[cm]?[jt]s$/.test(path) ? `\ufeff${text.replaceAll('\n', '\r\n')}` : text);

/** The path of a file in one of the tools, such as `jest/bin/jest.js`. */
const tool = (path) => join(tools, path);

const nodeBinary = (version) => fetchOnce(String(version));

/** Calls `use` with a copy of a project, whose files have been through `edits`. */
function withProject(name, edits, use) {
  const edited = filesOf(name).map(([path, text]) => [
    join('project', path),
    edits.reduce((sofar, edit) => edit(sofar, path), text),
  ]);
  return withFolder(Object.fromEntries(edited), (parent) => {
    const folder = join(parent, 'project');
    fs.symlinkSync(tools, join(parent, 'node_modules'));
    installGreenArena(folder);
    return use({ folder, run: (args, node) => runNode(args, folder, node) });
  });
}

const runInProject = (name, edits, args, node) => withProject(name, edits, (project) => project.run(args, node));

module.exports = { asCommonJs, installGreenArena, nodeBinary, runInProject, tool, withBomAndCrlf, withProject };
