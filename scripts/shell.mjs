// Running other programs from the project's root.
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

process.env.PATH = [join(root, 'node_modules', '.bin'), process.env.PATH].join(delimiter);

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program with its output on stderr, and ends this script if it fails. */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status === 0) return;
  console.error(`${program} ${args.join(' ')} failed${error ? `: ${error.message}` : ''}`);
  process.exit(status ?? 1);
}

/** The program's output, or undefined if it is missing or fails. */
export function capture(program, args, options) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8', ...options });
  return status === 0 ? stdout : undefined;
}

/** Other versions format differently. */
const LLVM_VERSION = 19;
export const llvm = (tool) => (capture(`${tool}-${LLVM_VERSION}`, ['--version']) ? `${tool}-${LLVM_VERSION}` : tool);

/** The line that another of these scripts prints. It ends this script if that one fails. */
export function outputOf(script, ...args) {
  const line = capture(process.execPath, [join('scripts', script), ...args], { stdio: ['ignore', 'pipe', 2] });
  return line?.trimEnd() ?? process.exit(1);
}
