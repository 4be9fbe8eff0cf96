import { task, type SharedMap } from 'green-arena';

export interface Totals {
  lines: number;
  characters: number;
}

/** In an access log, the client's address. */
export function firstWord(line: string): string {
  const end = line.indexOf(' ');
  return end < 0 ? line : line.slice(0, end);
}

/** `done[0]` counts the lines so far, for the main thread to show. */
export const count = task(
  import.meta,
  (lines: string[], counts: SharedMap<string, number>, done: BigInt64Array): Totals => {
    let characters = 0;
    for (const line of lines) {
      counts.add(firstWord(line), 1);
      characters += line.length;
    }
    Atomics.add(done, 0, BigInt(lines.length));
    return { lines: lines.length, characters };
  },
);

export const sum = task(import.meta, (a: Totals, b: Totals): Totals => ({
  lines: a.lines + b.lines,
  characters: a.characters + b.characters,
}));
