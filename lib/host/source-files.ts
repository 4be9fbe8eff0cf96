import { readFileSync } from 'node:fs';

/** The file that `require('green-arena')` loads. */
export const LIBRARY = `${__dirname}/index.js`;

export const isTypeScript = (name: string): boolean => /\.([cm]?ts|tsx)$/.test(name);

export const isDependency = (file: string): boolean => file.includes('/node_modules/');

/** Empty if the file cannot be read: whoever then loads it gives the better error. */
export function readSource(file: string): string {
  try {
    return readFileSync(file, 'utf8').replace(/^\ufeff/, '');
  } catch {
    return '';
  }
}
