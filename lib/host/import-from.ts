import { Module } from 'node:module';

export type Exports = Record<string, unknown> | undefined;

/** `import()` as if it were written in `file`. Node has no stable public way to name the importer. */
export function importFrom(file: string, specifier: string): Promise<Exports> {
  const importer = new Module(file) as Module & { _compile(code: string, file: string, format: string): void };
  importer._compile('module.exports = (specifier) => import(specifier);', file, 'commonjs');
  return (importer.exports as (specifier: string) => Promise<Exports>)(specifier);
}
