// Runs the jest suites on the binary in prebuilds/: test-prebuild.mjs [Node's major versions…] [jest's options…]
//
// With no version it uses this Node.
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { nodeOf } from './node-version.mjs';
import { fail, root, run } from './shell.mjs';

const args = process.argv.slice(2);
const firstOption = [...args, ''].findIndex((arg) => !/^\d+$/.test(arg));
const [majors, options] = [args.slice(0, firstOption), args.slice(firstOption)];

if (!existsSync(join(root, 'prebuilds', `${process.platform}-${process.arch}`))) {
  fail('prebuilds/ has no binary for this machine. Run `npm run prepare` or `npm run release` first.');
}
// node-gyp-build then passes over build/Release, and so do the scripts.
process.env.PREBUILDS_ONLY = '1';
run(process.execPath, ['scripts/build.mjs']);

for (const node of majors.length > 0 ? majors.map(nodeOf) : [process.execPath]) {
  const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
  run(node, ['--version']);
  run(node, ['node_modules/jest/bin/jest.js', ...options], { env });
}
