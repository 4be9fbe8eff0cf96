// A Worker inherits Node's options, which is usually what a lane needs. But Node looks for preloads, as they do for
// their own settings, in the current folder, which the program may have left. Then the lane runs them itself.
import { createRequire, register } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { importFrom } from '../host/import-from';

/** What a lane has to set up by itself. */
export interface Environment {
  folder: string;
  preloads: string[];
}

const PRELOAD = /^--(require|import|loader)=(.*)/s;
const SYNONYMS: Record<string, string | undefined> = {
  '-r': '--require',
  '-C': '--conditions',
  '--experimental-loader': '--loader',
};

/** Those of NODE_OPTIONS and of the command line, each as `--name` or `--name=value`. */
export function nodeOptions(): string[] {
  const words = process.env.NODE_OPTIONS?.match(/(?:[^ "]|"(?:\\.|[^"\\])*")+/g) ?? [];
  const options: string[] = [];
  for (const word of [...words.map((quoted) => quoted.replace(/\\(.)|"/g, '$1')), ...process.execArgv]) {
    if (word.startsWith('-')) options.push(word.replace(/^[^=]+/, (name) => SYNONYMS[name] ?? name));
    else options.push(`${options.pop() ?? ''}=${word}`);
  }
  return options;
}

/** Node has no list of the options that hold for a whole process, but names them when it refuses a Worker. */
function forWorker(options: string[]): string[] {
  let refused: string[] = [];
  try {
    new Worker(__filename, { execArgv: ['--certainly-refused', ...options] });
  } catch (error) {
    refused = (error as Error).message.split(/[:,] /);
  }
  return options.filter(
    (option) => !refused.includes(option) && !/^(-[ep]|--eval|--print|--input-type)\b/.test(option),
  );
}

/** The owner's side. The lane runs the preloads as from that folder. */
export function describeEnvironment(folder: string): { options: WorkerOptions; environment: Environment } {
  const all = nodeOptions();
  return {
    options: { execArgv: forWorker(all.filter((option) => !PRELOAD.test(option))) },
    environment: { folder, preloads: all.filter((option) => PRELOAD.test(option)) },
  };
}

async function runPreloads(folder: string, preloads: string[]): Promise<void> {
  const from = join(folder, 'preloads');
  const named = (kind: string): string[] =>
    preloads.filter((option) => option.startsWith(`--${kind}=`)).map((option) => option.replace(PRELOAD, '$2'));
  for (const specifier of named('require')) createRequire(from)(specifier);
  for (const specifier of named('loader')) register(specifier, pathToFileURL(from));
  for (const specifier of named('import')) await importFrom(from, specifier);
}

/** The lane's side, before it loads its first module. */
export async function adoptEnvironment({ folder, preloads }: Environment): Promise<void> {
  // A Worker cannot change the folder.
  const cwd = process.cwd.bind(process);
  process.cwd = () => folder;
  try {
    await runPreloads(folder, preloads);
  } finally {
    process.cwd = cwd;
  }
}
