// Finds and loads the addon's binary.
import { dirname } from 'node:path';
import { hostRequire } from '../host/sandbox';
import { explainLoadFailure } from './load-failure';
import { seat } from './seat';

const load = hostRequire(__filename);

function findAddon(): string {
  const root = dirname(__dirname);
  try {
    return (load('node-gyp-build') as { path(root: string): string }).path(root);
  } catch (error) {
    throw explainLoadFailure(error as Error, root);
  }
}

export const addonPath = seat?.addon ?? findAddon();

export function loadAddon(): unknown {
  try {
    return load(addonPath);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_DLOPEN_FAILED') throw error;
    throw explainLoadFailure(error as Error, dirname(__dirname), addonPath);
  }
}
