export type Source = Partial<Iterable<unknown> & AsyncIterable<unknown> & { destroy(): unknown }>;

/**
 * Closes a source that may be in the middle of a read. A generator's `return` waits behind its `next`, which a quiet
 * source may never end. Before the first `next` it closes nothing.
 */
export function abandonSource(source: Source, iterator: Iterator<unknown> | AsyncIterator<unknown>): void {
  source.destroy?.();
  Promise.resolve(iterator.return?.()).catch(() => undefined);
}

/** How many items of a source are in flight, by default. */
export const windowFor = (slots: number): number => Math.max(16, 4 * slots);
