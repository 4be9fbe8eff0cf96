// Checks on what users pass in. Each error names the option, the value and what would do.
import { inspect } from 'node:util';
import { withCode } from './classes';

export function show(value: unknown): string {
  return inspect(value, { depth: 0, breakLength: Infinity, maxArrayLength: 3, maxStringLength: 40 });
}

export function wrongType(what: string, expected: string, value: unknown): TypeError {
  return withCode(new TypeError(`${what} must be ${expected}, but is ${show(value)}`), 'ERR_INVALID_ARG_TYPE');
}

/** Checks one option, which is not undefined. */
export type Check = (value: unknown, name: string) => void;

export function ofType(type: 'boolean' | 'string' | 'function'): Check {
  return (value, name) => {
    if (typeof value !== type) throw wrongType(name, `a ${type}`, value);
  };
}

export function oneOf(choices: string[]): Check {
  return (value, name) => {
    if (!choices.includes(value as string)) throw wrongType(name, `one of ${choices.map(show).join(', ')}`, value);
  };
}

export function numberThat(fits: (value: number) => boolean, expected: string): Check {
  return (value, name) => {
    if (typeof value !== 'number') throw wrongType(name, expected, value);
    if (!fits(value))
      throw withCode(new RangeError(`${name} must be ${expected}, but is ${value}`), 'ERR_OUT_OF_RANGE');
  };
}

export function integer(least: number, most: number, alternative?: string): Check {
  return numberThat(
    (value) => Number.isInteger(value) && value >= least && value <= most,
    `a whole number from ${least} to ${most}${alternative ? `, ${alternative}` : ''}`,
  );
}

export function millisecondsFrom(least: number): Check {
  return numberThat((value) => value >= least, `a number of milliseconds, ${least} or more`);
}

export const milliseconds = millisecondsFrom(0);

/** By its shape, as Node does: it may come from another realm. */
export const abortSignal: Check = (value, name) => {
  const isSignal = typeof value === 'object' && value !== null && 'aborted' in value && 'addEventListener' in value;
  if (!isSignal) throw wrongType(name, 'an AbortSignal', value);
};

/** A misspelt option is an error, since ignoring it would change the program silently. */
export function checkOptions<T extends object>(caller: string, options: T, checks: Record<keyof T, Check>): void {
  if (typeof options !== 'object' || (options as unknown) === null) {
    throw wrongType(`The options of ${caller}`, 'an object', options);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, name)) {
      const message = `${caller} has no option ${show(name)}. Its options are ${Object.keys(checks).join(', ')}`;
      throw withCode(new TypeError(message), 'ERR_INVALID_ARG_VALUE');
    }
    if (value !== undefined) checks[name as keyof T](value, `The option ${name} of ${caller}`);
  }
}
