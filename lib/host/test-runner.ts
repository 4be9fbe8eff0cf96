// jest and vitest compile and load modules by themselves, so a lane inherits nothing of that from Node.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

interface RunnerGlobals {
  __vitest_worker__?: { filepath?: string; config: { root: string } };
  expect?: { getState?: () => { testPath?: string } };
}

const globals = globalThis as RunnerGlobals;

/** The library has other built-in classes than Node's own modules have. */
export const isSandboxed = !((fileURLToPath as unknown) instanceof Function);

/** The project's folder, under vitest. */
export const vitestRoot = globals.__vitest_worker__?.config.root;

/** The variable alone would not do: child processes inherit it. */
export const isJest = isSandboxed && process.env.JEST_WORKER_ID !== undefined;

export const isTestRunner = isJest || vitestRoot !== undefined;

export function isTestFile(file: string): boolean {
  if (isJest) return file === (createRequire(file).main?.filename ?? globals.expect?.getState?.().testPath);
  return file === globals.__vitest_worker__?.filepath;
}
