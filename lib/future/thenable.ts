export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof value === 'object' && typeof (value as Partial<PromiseLike<unknown>> | null)?.then === 'function';
