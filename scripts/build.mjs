// Takes a fresh clone to a built package, and does nothing for the parts that are up to date.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { digestOf } from './digest.mjs';
import { commonJsEntry, commonJsIntro, moduleEntry } from './entries.mjs';
import { writeProtocol } from './protocol.mjs';
import { root, run } from './shell.mjs';

process.chdir(root);

/** Runs `make` unless `output` exists and was made from inputs with the same digest. */
async function step(name, digest, output, make) {
  const stamp = join('build', 'stamps', name);
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  console.error(`Building: ${name}`);
  rmSync(stamp, { force: true });
  await make();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

// An install that calls this script has just installed the packages.
const isInstalling = ['install', 'ci'].includes(process.env.npm_command) && existsSync('node_modules/node-gyp');
await step('packages', digestOf(['package-lock.json']), 'node_modules', () => {
  if (!isInstalling) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error']);
});

function buildAddon() {
  // Node's own headers are usually beside it, which saves a download.
  const prefix = dirname(dirname(process.execPath));
  const headers = existsSync(join(prefix, 'include', 'node', 'common.gypi')) ? [`--nodedir=${prefix}`] : [];
  run('node-gyp', ['configure', 'build', '--jobs=max', '--loglevel=error', ...headers], {
    stdio: ['ignore', 'ignore', 2],
  });
}

// With this set, node-gyp-build loads only what is in prebuilds/.
if (!process.env.PREBUILDS_ONLY) {
  const settings = ['TBBROOT', 'CXX', 'CXXFLAGS', 'LDFLAGS'].map((name) => process.env[name]);
  await step('addon', digestOf(['binding.gyp', 'native'], settings), 'build/Release/green_arena.node', buildAddon);
}
if (process.argv.includes('--addon-only')) process.exit();

writeProtocol();

const librarySources = ['lib', 'tsconfig.json', 'scripts/build.mjs', 'scripts/entries.mjs'];
// One file loads several milliseconds faster than a hundred, on the owner and again on every lane.
await step('library', digestOf(librarySources), 'dist/index.js', async () => {
  for (const folder of ['dist', 'build/lib']) rmSync(folder, { recursive: true, force: true });
  run('tsc', []);
  const [{ rollup }, { minify }] = await Promise.all([import('rollup'), import('terser')]);
  // Every thread reads and scans all of it, and text that is not ASCII takes longer. Stack traces keep their names.
  const shorten = {
    renderChunk: (code) =>
      minify(code, {
        compress: false,
        keep_classnames: true,
        keep_fnames: true,
        format: { ascii_only: true, semicolons: false, max_line_len: 160 },
      }),
  };
  for (const [file, input] of [
    ['library.js', 'index.js'],
    ['loaders.js', 'loaders/index.js'],
  ]) {
    const bundle = await rollup({
      input: `build/lib/${input}`,
      plugins: [shorten],
      external: (id) => id.startsWith('node:'),
      onwarn: (warning) => {
        throw new Error(warning.message);
      },
    });
    await bundle.write({ file: `dist/${file}`, format: 'cjs', generatedCode: 'es2015', intro: commonJsIntro });
  }

  writeFileSync('dist/index.js', commonJsEntry);
  const names = Object.keys(createRequire(import.meta.url)('../dist/index.js'));
  writeFileSync('dist/index.mjs', moduleEntry(names));
  writeFileSync('dist/index.d.mts', "export * from './index.js';\n");
});
