import { tsImport } from 'tsx/esm/api';

export const { hash, compress } = await tsImport('./work.mts', import.meta.url);
