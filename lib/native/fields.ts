// The mailbox's fields, which carry the arguments and results of the calls on a task's path.
// Each function is a constant and a few bytes long, so V8 inlines it without a check.
import { NO_HANDLE, type Handle } from './addon';
import { reals, words } from './mailbox';
import { Real, Word, type Help, type Outcome, type Pace, type Placement, type Wake } from './protocol';

// Before a call.

/** The running task on whose behalf the call is made. */
export const setStarter = (running: Handle): void => void (words[Word.Starter] = running);
/** The future to wait for, or the channel. */
export const setTarget = (target: Handle): void => void (words[Word.Target] = target);
export const setHelp = (help: Help): void => void (words[Word.Help] = help);
export const setDelay = (ms: number): void => void (reals[Real.Delay] = ms);
/** 0 if the message is its last attachment. */
export const setMessageSize = (bytes: number): void => void (words[Word.Size] = bytes);
/** Bits of EndSignal. */
export const setListenedFor = (signals: number): void => void (words[Word.ListenedFor] = signals);

export const setDestination = (scheduler: Handle, group: Handle): void => {
  words[Word.Scheduler] = scheduler;
  words[Word.Group] = group;
};

export const setTask = (functionId: number, flags: number): void => {
  words[Word.Function] = functionId;
  words[Word.Flags] = flags;
};

/** The next call for a task or a wait takes the outgoing message along, as this task's result. */
export const setFinished = (running: Handle, outcome: Outcome): void => {
  words[Word.Outcome] = outcome;
  words[Word.Finished] = running;
};

/** For a task that finishes as Pending: the future whose result will be its own. */
export const setSuccessor = (future: Handle): void => void (words[Word.Size] = future);

// After a call.

export const hasFinished = (): boolean => words[Word.Finished] !== NO_HANDLE;
/** Of what the call has made or begun. */
export const lastHandle = (): Handle => words[Word.Handle];
export const lastId = (): number => reals[Real.Id];
export const lastTaskConnects = (): boolean => words[Word.Connects] !== 0;
export const lastWake = (): Wake => words[Word.Wake];
export const lastPace = (): Pace => words[Word.Pace];
/** The outcome of the case that a select has chosen. */
export const lastChoice = (): Outcome => words[Word.Choice];
export const hasFailureNotice = (): boolean => words[Word.FailureNotice] !== 0;

export const begunFunctionId = (): number => words[Word.Function];
export const begunFlags = (): number => words[Word.Flags];
export const begunBesideEvents = (): boolean => words[Word.HasEvents] !== 0;
export const begunPlacement = (): Placement => words[Word.Placement];

export const blockFirstAttachment = (): number => words[Word.FirstAttachment];
/** The index of the first value in a block from a shelf. */
export const blockFirstIndex = (): number => reals[Real.First];

export const hasCaughtSignals = (): boolean => words[Word.Signals] !== 0;

/** Bits of EndSignal. */
export const takeCaughtSignals = (): number => {
  const caught = words[Word.Signals];
  words[Word.Signals] = 0;
  return caught;
};
