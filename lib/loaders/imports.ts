// Follows a project's imports by their text, to ask a test runner about them before a lane needs the answer.
import { isBuiltin } from 'node:module';
import { LIBRARY, isDependency, readSource } from '../host/source-files';

const TYPE_IMPORTS = /\b(?:import|export)\s+type\s[^'";]*['"][^'"\n]+['"]/g;
/** What this finds in a comment or a string costs an answer that nothing looks up. */
const SPECIFIERS = /\b(?:from|(?:import|require)\s*\(?)\s*['"]([^'"\n]+)['"]/g;

export class ImportWalk {
  /** The project's files that have been reached. */
  readonly files = new Set<string>();

  /** With a specifier the walk starts at what that means in `entry`, and otherwise at `entry`. */
  constructor(
    private readonly entry: string,
    private readonly specifier: string | undefined,
  ) {
    if (specifier === undefined) this.files.add(entry);
  }

  follow(file: string): void {
    if (!isDependency(file) && file !== LIBRARY) this.files.add(file);
  }

  *[Symbol.iterator](): Generator<[importer: string, specifier: string]> {
    if (this.specifier !== undefined && !isBuiltin(this.specifier)) yield [this.entry, this.specifier];
    for (const file of this.files) {
      for (const [, specifier] of readSource(file).replace(TYPE_IMPORTS, '').matchAll(SPECIFIERS)) {
        if (!isBuiltin(specifier)) yield [file, specifier];
      }
    }
  }
}
