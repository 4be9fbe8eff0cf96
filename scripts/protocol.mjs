// Writes the enums that C++ marks as shared into a TypeScript file, so that they are defined once.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

const SHARED_ENUM = /\/\/\/ Shared with TypeScript\.\nenum class (\w+)[^{]*(\{[^}]*\});/g;

export function writeProtocol() {
  const native = join(root, 'native');
  const enums = readdirSync(native, { recursive: true })
    .filter((file) => file.endsWith('.h'))
    .sort()
    .flatMap((file) =>
      [...readFileSync(join(native, file), 'utf8').replaceAll('\r\n', '\n').matchAll(SHARED_ENUM)].map(
        ([, name, members]) => `/** From native/${file}. */\nexport const enum ${name} ${members}\n`,
      ),
    );
  writeFileSync(
    join(root, 'lib', 'native', 'protocol.ts'),
    ['// Written by scripts/protocol.mjs.\n', ...enums].join('\n'),
  );
}
