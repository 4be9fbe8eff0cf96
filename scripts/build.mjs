// Takes a fresh clone to a built package, and does nothing for the parts that are up to date.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { writeProtocol } from './protocol.mjs';
import { root, run } from './shell.mjs';

process.chdir(root);

function filesOf(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesOf(join(path, name)));
}

/** Runs `make` unless `output` exists and was made from the same inputs. */
async function step(name, inputs, output, make) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesOf).sort()) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const stamp = join('build', 'stamps', name);
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  console.error(`Building: ${name}`);
  rmSync(stamp, { force: true });
  await make();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

await step('packages', ['package-lock.json'], 'node_modules', () =>
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error']),
);

await step('addon', ['binding.gyp', 'native'], 'build/Release/green_arena.node', () => {
  // Node's own headers are usually beside it, which saves a download.
  const prefix = dirname(dirname(process.execPath));
  const headers = existsSync(join(prefix, 'include', 'node', 'common.gypi')) ? [`--nodedir=${prefix}`] : [];
  run('node-gyp', ['configure', 'build', '--jobs=max', '--loglevel=error', ...headers], {
    stdio: ['ignore', 'ignore', 2],
  });
});

writeProtocol();

// One file loads several milliseconds faster than thirty, on the owner and again on every lane.
await step('library', ['lib', 'tsconfig.json', 'scripts/build.mjs'], 'dist/index.js', async () => {
  for (const folder of ['dist', 'build/lib']) rmSync(folder, { recursive: true, force: true });
  run('tsc', []);
  const { rollup } = await import('rollup');
  const bundle = await rollup({
    input: 'build/lib/index.js',
    external: (id) => id.startsWith('node:'),
    onwarn: (warning) => {
      throw new Error(warning.message);
    },
  });
  await bundle.write({ file: 'dist/index.js', format: 'cjs', generatedCode: 'es2015' });

  // `import` gets the instance that `require` gets. Going through createRequire spares Node the
  // scan for a CommonJS module's exports.
  const names = Object.keys(createRequire(import.meta.url)('../dist/index.js'));
  writeFileSync(
    'dist/index.mjs',
    "import { createRequire } from 'node:module';\n\n" +
      `export const { ${names.join(', ')} } = createRequire(import.meta.url)('./index.js');\n`,
  );
  writeFileSync('dist/index.d.mts', "export * from './index.js';\n");
});
