// node bundle.cjs BUNDLER FORMAT [inline]: bundles and minifies src/ into deployed/.
const { join } = require('node:path');

const [bundler, format, inline] = process.argv.slice(2);
const external = inline ? [] : ['green-arena'];
const isModule = format === 'esm';
const extension = isModule ? 'mjs' : 'cjs';

function withEsbuild() {
  // esbuild leaves an external `require` to whatever has that name.
  const giveRequire = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
  require('esbuild').buildSync({
    entryPoints: ['src/main.ts'],
    outfile: `deployed/main.${extension}`,
    bundle: true,
    minify: true,
    sourcemap: true,
    platform: 'node',
    logLevel: 'error',
    banner: isModule && !inline ? { js: giveRequire } : undefined,
    format,
    external,
  });
}

function withWebpack(more) {
  const config = {
    mode: inline ? 'none' : 'production',
    target: 'node20',
    entry: './src/main.ts',
    devtool: 'source-map',
    output: { path: join(__dirname, 'deployed'), filename: `[name].${extension}`, module: isModule },
    experiments: { outputModule: isModule },
    externals: external,
    externalsType: isModule ? 'module' : 'commonjs',
    resolve: { extensions: ['.ts', '.js'] },
    module: {
      rules: [{ test: /\.ts$/, loader: 'ts-loader', options: { transpileOnly: true }, type: 'javascript/auto' }],
    },
    ...more,
  };
  require('webpack')(config, (error, stats) => {
    if (error || stats.hasErrors()) throw error ?? new Error(stats.toString('errors-only'));
  });
}

const shapes = { test: /shapes|square/, chunks: 'all', enforce: true };

if (bundler === 'esbuild') withEsbuild();
else withWebpack(bundler === 'webpack' ? {} : { optimization: { splitChunks: { cacheGroups: { shapes } } } });
