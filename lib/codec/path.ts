// Where in a value something sits, and the errors that say so.
import { withCode } from '../errors/classes';

/** Says what a message is, for errors. */
export interface Subject {
  readonly name: string;
}

/** A step into what a method returns, such as the keys of a Map. */
export class CallStep {
  constructor(
    readonly method: 'keys' | 'values' | 'save',
    readonly index?: number,
  ) {}
}

/** A property name, an array index or a call. */
export type Step = string | number | CallStep;

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const MOST_STEPS_SHOWN = 12;

function showStep(step: Step): string {
  if (typeof step === 'object') return `.${step.method}()${step.index === undefined ? '' : showStep(step.index)}`;
  return typeof step === 'string' && IDENTIFIER.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}

export class Path {
  subject: Subject = { name: '' };
  root = '';
  /** Those up to the depth of the value in hand lead to it. */
  steps: Step[] = [];

  /** As many steps as it takes to show any place below a deep one. */
  beginning(): Step[] {
    return this.steps.slice(0, MOST_STEPS_SHOWN + 1);
  }

  show(depth: number): string {
    const shown = this.steps.slice(0, Math.min(depth, MOST_STEPS_SHOWN)).map(showStep).join('');
    return `${this.root}${shown}${depth > MOST_STEPS_SHOWN ? '…' : ''} of "${this.subject.name}"`;
  }

  refuse(what: string, fix: string, depth: number): TypeError {
    const message = `${this.show(depth)} is ${what}, which cannot be copied to another thread. ${fix}`;
    return withCode(new TypeError(message), 'ERR_NOT_COPYABLE');
  }
}
