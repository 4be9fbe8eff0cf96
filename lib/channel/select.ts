import { TurnRequest, placeTurns } from '../async-value/turn';
import { Encoder } from '../codec/encode';
import { show, wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import { NativeFuture, State, type Future } from '../future/future';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { CaseKind, type Outcome } from '../native/protocol';
import { afterResults, collectResults, expectResult } from '../results/results';
import { starterHandle } from '../running/running';
import { Sleep } from '../waiting/sleep';
import { Channel, Exchange } from './channel';

/* eslint-disable @typescript-eslint/no-explicit-any -- a Channel is invariant in its values */
/** A channel to receive from, a value to send, or any future but that of `send`, `recv` or `select`. */
export type SelectCase = Channel<any> | { send: Channel<any>; value: unknown } | Future<unknown>;
/* eslint-enable @typescript-eslint/no-explicit-any */

/** The case of a `select` that completed: its key, and what it received or settled with. */
export type Selected<C> = {
  [K in keyof C]: { key: K; value: C[K] extends Channel<infer T> | Future<infer T> ? T : undefined };
}[keyof C];

/** What a case sends has to be a value of its channel. */
type Sendable<C> = { [K in keyof C]: C[K] extends { send: Channel<infer T> } ? { value: T } : unknown };

type Cases = Map<string, SelectCase>;

const SELECT = { name: 'select()' };
const LOST = 'it lost a select(). Make a new one for each call';

function withdrawLosers(cases: Cases, winner?: SelectCase): void {
  for (const loser of cases.values()) {
    if (loser !== winner && (loser instanceof Sleep || loser instanceof TurnRequest)) loser.cancel(LOST);
  }
}

class Selection extends Exchange<unknown> {
  constructor(
    handle: Handle,
    private readonly cases: Cases,
  ) {
    super(handle, SELECT);
  }

  override onValue(value: unknown): void {
    const choice = value as { key: string; value: unknown };
    const winner = this.cases.get(choice.key);
    if (winner instanceof NativeFuture) {
      // Its own copy of the result is a moment behind.
      if (winner.status === State.Pending) {
        expectResult(winner.handle, undefined);
        winner.onValue(choice.value);
      }
      winner.observe();
      if (winner.status === State.Fulfilled) choice.value = winner.value;
    }
    afterResults(() => withdrawLosers(this.cases, winner));
    super.onValue(choice);
  }

  override onError(error: unknown, outcome: Outcome): void {
    afterResults(() => withdrawLosers(this.cases));
    super.onError(error, outcome);
  }
}

function checkCase(key: string, which: unknown): void {
  if (which instanceof Exchange) {
    const message =
      `The case ${show(key)} of select() is the future of ${which.subject.name}, which has already begun. ` +
      'Give the channel itself to receive, or { send: channel, value } to send';
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  if (which instanceof Channel || which instanceof NativeFuture) return;
  if ((which as { send?: unknown } | null | undefined)?.send instanceof Channel) return;
  throw wrongType(`The case ${show(key)} of select()`, 'a Channel, { send: channel, value } or a Future', which);
}

/** A future that has settled goes before any channel. A sleep does not, so that `sleep(0)` is a default case. */
function chooseSettled(cases: Cases): Future<unknown> | undefined {
  for (const [key, which] of cases) {
    if (!(which instanceof NativeFuture) || which.status === State.Pending) continue;
    if (which instanceof Sleep && which.status === State.Fulfilled) continue;
    withdrawLosers(cases, which);
    if (which.status === State.Rejected) return which;
    which.observe();
    const chosen = new Exchange(NO_HANDLE, SELECT);
    chosen.onValue({ key, value: which.value as unknown });
    return chosen;
  }
  return undefined;
}

function stageOffer(key: string, value: unknown): void {
  const encoder = Encoder.begin({ name: `the case ${key} of select()` }, 'value');
  try {
    encoder.value(value, 0);
    if (encoder.moves) {
      const message =
        `The case ${show(key)} of select() would lose what it transfers if another case won. ` +
        'Leave out transfer(), so that it is copied, or use channel.send()';
      throw withCode(new TypeError(message), 'ERR_INVALID_ARG_VALUE');
    }
    encoder.commit();
  } finally {
    encoder.end();
  }
}

function stageCases(cases: Cases): void {
  let staged = 0;
  try {
    for (const [key, which] of cases) {
      if (which instanceof Channel) {
        native.addCase(CaseKind.Receive, key, which.handle);
      } else if ('send' in which) {
        stageOffer(key, which.value);
        native.addCase(CaseKind.Send, key, which.send.handle);
      } else {
        native.addCase(CaseKind.Future, key, (which as unknown as NativeFuture).handle);
      }
      staged++;
    }
  } catch (error) {
    native.dropCases(staged);
    withdrawLosers(cases);
    throw error;
  }
}

/**
 * Completes exactly one case: a channel to receive from, a value to send, or a future. Losing sleeps and
 * turns are withdrawn. A future from `recv` or `send` has already begun, so it is a TypeError here.
 */
export function select<C extends Record<string, SelectCase>>(cases: C & Sendable<C>): Future<Selected<C>> {
  const isObject = typeof cases === 'object' && (cases as unknown) !== null;
  const entries: Cases = new Map(isObject ? Object.entries(cases) : []);
  if (entries.size === 0) throw wrongType('The argument of select()', 'an object with at least one case', cases);
  for (const [key, which] of entries) checkCase(key, which);
  placeTurns();
  collectResults();
  // First, so that whether a value is refused does not depend on which case is ready.
  stageCases(entries);
  const settled = chooseSettled(entries);
  if (settled) {
    native.dropCases(entries.size);
    return settled as Future<Selected<C>>;
  }
  setStarter(starterHandle());
  return new Selection(native.select(entries.size), entries) as Future<Selected<C>>;
}
