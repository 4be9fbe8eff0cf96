// Builds everything, and writes this machine's folder of prebuilds/. npm runs this for an install from git.
import { root, run } from './shell.mjs';

run(process.execPath, ['scripts/build.mjs']);
// Its imports are there only after the build.
const { bundle } = await import('./bundle.mjs');
await bundle(root);
