import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { Stats } from '../stats';
import type { Topology } from '../topology';
import type { Access, AttachmentKind, CaseKind, Hold, Outcome, Priority, Trait, Wake } from './protocol';
import { seat } from './seat';

/** This thread's number for a native object. */
export type Handle = number;
export const NO_HANDLE = -1;

export interface Shape {
  maxConcurrency: number;
  reservedSlots: number;
  priority: Priority;
  /** These are -1 for any. */
  numaNode: number;
  coreType: number;
  maxThreadsPerCore: number;
}

/** The calls without parameters work through the mailbox; native/addon/mailbox.h has its fields. */
interface ClientCalls {
  spawn(): void;
  wait(): void;
  collect(): void;
  finish(): void;
  admits(): boolean;
  refusal(): string;

  // These add to the next task that is made.
  nameNextTask(name: string): void;
  limitNextTask(timeout: number | undefined, grace: number | undefined): void;
  cancelNextTask(): void;
  dependOn(future: Handle): void;
  dependOnResult(outcome: Outcome): void;
  dependOnTurn(turn: Handle): void;
  forgetNextTask(): void;

  markLoaded(functionId: number): void;
  nameOf(running: Handle): string;
  startTimeout(running: Handle): void;
  isCancelled(running: Handle): boolean;
  watchCancellation(running: Handle): Handle;
  takeDependency(running: Handle, index: number): void;

  attach(kind: AttachmentKind, value: ArrayBufferLike | Handle): void;
  takeAttachment(kind: AttachmentKind.Object, index: number): Handle;
  takeAttachment(kind: AttachmentKind, index: number): ArrayBufferLike;
  /** The same number for every handle of one object. */
  identify(handle: Handle): number;
  release(handle: Handle): void;

  intern(address: string, name: string): number;
  /** Empty for a native function. */
  addressOf(functionId: number): string;
  functionName(functionId: number): string;
  /** The ids of its functions, or what is wrong with it. */
  loadLibrary(path: string): number[] | string;
  learn(functionId: number, trait: Trait): void;

  observe(future: Handle): void;
  reportIfOrphan(failure: Handle): void;
  cancel(future: Handle): void;
  awaitsObserver(failure: Handle): boolean;
  /** `observe`, by the task in Word.Starter. */
  noteAwait(): void;

  sleep(): void;
  startAlarm(delay: number): Handle;
  yieldNow(mayBlock: boolean): Handle;

  makeChannel(capacity: number): Handle;
  /** These leave NO_HANDLE if they are done at once. */
  send(): void;
  receive(): void;
  closeChannel(channel: Handle, withError: boolean): void;
  closeAfter(channel: Handle, producer: Handle): void;
  isClosed(channel: Handle): boolean;
  /** A future without a handle counts as fulfilled. */
  addCase(kind: CaseKind, key: string, channelOrFuture: Handle): void;
  dropCases(count: number): void;
  select(count: number): Handle;
  /** Returns the key, and leaves the case's outcome in Word.Choice. */
  takeChoice(attachment: number): string;

  makeCompleter(): Handle;
  complete(completer: Handle, outcome: Outcome): void;
  isComplete(completer: Handle): boolean;
  follow(completer: Handle): Handle;

  makeGroup(): Handle;
  cancelGroup(group: Handle): void;
  join(group: Handle): Handle;
  defer(): void;
  /** False if the arena is closed. */
  schedule(deferred: Handle): boolean;

  makeAsyncValue(): Handle;
  /** Returns the future, and leaves the turn in Word.Handle. */
  askTurn(value: Handle, access: Access): Handle;
  detachTurn(turn: Handle): void;
  placeTurns(turns: Handle[]): void;
  findConflict(turns: Handle[]): string;
  commitTurn(turn: Handle): void;
  finishTurn(turn: Handle): void;
  failTurn(turn: Handle): void;
  giveUpTurn(turn: Handle): void;

  makeArena(shape: Shape): Handle;
  makeDebugScheduler(seed: number | undefined): Handle;
  currentArena(): Handle;
  maxConcurrencyOf(arena: Handle): number;
  reservedSlotsOf(arena: Handle): number;
  setPaused(arena: Handle, paused: boolean): void;
  initialize(arena: Handle): Handle;
  addObserver(arena: Handle, onEntry: number | undefined, onExit: number | undefined): number;
  removeObserver(arena: Handle, observer: number): void;
  /** The ids of their functions, or -1. */
  observersOf(arena: Handle): [onEntry: number, onExit: number][];
  enter(arena: Handle): Wake;
  leave(): Wake;
  isInside(arena: Handle): boolean;
  hasEntered(): boolean;
  idle(arena: Handle): Handle;
  close(arena: Handle): Handle;

  workers(): number;
  sweep(): void;
  stats(arena: Handle | undefined): Stats;
  limitParallelism(limit: number): Handle;
  countCpus(shape: Shape): number;
  topology(): Omit<Topology, 'cpus'>;
}

interface OwnerCalls {
  readonly key: number;
  /** False if the runtime is running. */
  start(options: {
    workers: number;
    quantum: number;
    stackSize: number;
    maxLanes: number;
    idleTimeout: number;
  }): boolean;
  shutDown(timeout: number | undefined): Handle;
  failToStart(index: number, cause: string): void;
  prepareForExit(): void;
  /** `collect`, which also says whether there are failures to take. */
  serveOwner(): void;
  takeFailures(exiting: boolean): Handle[];
}

interface LaneCalls {
  next(): void;
  hold(hold: Hold): void;
  /** False if no task will be told. */
  setCauseOfDeath(cause: string): boolean;
}

/** A thread has either the owner's calls or a lane's. */
export type Calls = ClientCalls & OwnerCalls & LaneCalls;

export interface Mailbox {
  words: Int32Array;
  reals: Float64Array;
  outgoing: Buffer;
  incoming: Buffer;
}

export interface Hooks {
  serve: () => void;
  startLane: (index: number) => void;
  terminateLane: (index: number) => void;
  exit: () => void;
}

interface Addon {
  connectOwner(mailbox: Mailbox, hooks: Hooks): Calls;
  connectLane(mailbox: Mailbox, hooks: Hooks, runtime: number, index: number): Calls;
  readonly mostSlots: number;
  readonly mostSuspensions: number;
  readonly mostMessageBytes: number;
  readonly mostLanes: number;
  readonly laneStackSize: number;
}

const load = createRequire(__filename);

function findAddon(): string {
  const finder = load('node-gyp-build') as { path(root: string): string };
  return finder.path(dirname(__dirname));
}

export const addonPath = seat?.addon ?? findAddon();
export const addon = load(addonPath) as Addon;
