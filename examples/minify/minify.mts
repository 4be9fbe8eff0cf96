import { readFileSync } from 'node:fs';
import { task } from 'green-arena';
import { minify_sync as minify } from 'terser';

export type Minified = { bytesBefore: number; code: string } | { problem: string };

export const minifyFile = task(import.meta, (file: string): Minified => {
  try {
    const source = readFileSync(file);
    const { code = '' } = minify(new TextDecoder().decode(source), {
      module: file.endsWith('.mjs'),
      parse: { bare_returns: true },
    });
    return { bytesBefore: source.length, code };
  } catch (error) {
    const { message, line } = error as Error & { line?: number };
    return { problem: line === undefined ? message : `line ${line}: ${message}` };
  }
});
