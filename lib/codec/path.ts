// Where in a value something sits, for error messages.

/** A step into a Map or a Set. */
export class EntryStep {
  constructor(
    readonly part: 'keys' | 'values',
    readonly index: number,
  ) {}
}

/** A property name, an array index or an entry. */
export type Step = string | number | EntryStep;

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const MOST_STEPS_SHOWN = 12;

function showStep(step: Step): string {
  if (typeof step === 'object') return `.${step.part}()[${step.index}]`;
  return typeof step === 'string' && IDENTIFIER.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}

export function showPath(steps: Step[]): string {
  return steps.slice(0, MOST_STEPS_SHOWN).map(showStep).join('') + (steps.length > MOST_STEPS_SHOWN ? '…' : '');
}
