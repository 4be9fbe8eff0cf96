import { loadAddon } from './binary';
import type { Route } from './board';
import type { Access, AttachmentKind, CaseKind, Hold, Outcome, Priority, Trait, Wake } from './protocol';
import type { Stats, Topology } from './reports';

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
  /** These are 0 for none. */
  lanes: number;
  maxPending: number;
  restart: boolean;
}

/** A call that a thread makes for itself: a function, and a shelf with its list of arguments. */
export type Chore = [functionId: number, shelf: Handle];

/** The calls on a task's path work through the mailbox; native/addon/mailbox.h has its fields. */
interface ClientCalls {
  spawn(): void;
  wait(): void;
  collect(): void;
  finish(): void;
  /** If not, `refusal` names the limit, or is empty for a closed arena. */
  admits(): boolean;
  forgoAdmission(): void;
  refusal(): string;

  // These add to the next task that is made.
  nameNextTask(name: string): void;
  limitNextTask(timeout: number | undefined, grace: number | undefined, signal: number | undefined): void;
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

  attach(kind: AttachmentKind, value: ArrayBufferLike | Uint8Array | Handle): void;
  takeAttachment(kind: AttachmentKind.Object, index: number): Handle;
  takeAttachment(kind: AttachmentKind, index: number): ArrayBufferLike;
  /** The same number for every handle of one object. */
  identify(handle: Handle): number;
  release(handle: Handle): void;
  /** Of the objects that release a handle when they are collected. While there are any, V8 is told of native memory. */
  countHolders(change: number): void;
  /** Tells V8 of it. That is done already for any that has been sent or received. */
  weighShared(memory: SharedArrayBuffer): void;

  /** This and `makeParcel` leave the new thing's id in Real.Id. */
  makeShelf(): Handle;
  shelve(shelf: Handle, first: number, count: number): void;
  /** The bytes of the block with that index, in `room` if given, or the number of the attachment that has them. */
  unshelve(shelf: Handle, index: number, takenUpTo: number, room: ArrayBuffer | undefined): ArrayBuffer | number;
  /** Nothing else refers to the object. */
  isLastHandle(handle: Handle): boolean;
  /** A future that is fulfilled when the shelf has gone. */
  watchShelf(shelf: Handle): Handle;
  makeParcel(): Handle;

  intern(address: string, name: string): number;
  /** Empty for a native function. */
  addressOf(functionId: number): string;
  functionName(functionId: number): string;
  /** The ids of its functions, or what is wrong with it. */
  loadLibrary(path: string): number[] | string;
  learn(functionId: number, trait: Trait): void;

  /** Its result reaches this thread even while that waits for another. */
  makeUrgent(future: Handle): void;
  /** For a background task that is sure to end. */
  keepAliveFor(task: Handle): void;
  observe(future: Handle): void;
  reportIfOrphan(failure: Handle): void;
  cancel(future: Handle): void;
  /** `cancel`, by the task's signal. */
  abort(task: Handle): void;
  /** It is a task that was given nothing through which it could wait for any but its descendants. */
  isSelfSufficient(future: Handle): boolean;
  /** A number that no thread has had yet. */
  newId(): number;
  awaitsObserver(failure: Handle): boolean;
  /** A future that is fulfilled once a child has failed unobserved, or the task is cancelled or ends. */
  watchChildren(running: Handle): Handle;
  hasFailedChild(running: Handle): boolean;
  /** A future that has failed as an unobserved child has, or NO_HANDLE. */
  copyChildFailure(running: Handle, observes: boolean): Handle;
  /** `observe`, by the task in Word.Starter. */
  noteAwait(): void;

  sleep(): void;
  startAlarm(delay: number): Handle;
  yieldNow(mayBlock: boolean): Handle;

  /** For the task in Word.Starter. */
  pace(): void;
  /** Ends a task that is still queued, as if it had done its work. False if it is not. */
  takeBack(task: Handle): boolean;
  slotsOf(running: Handle): number;
  /** Changes a count that a shelf has, and returns it. */
  tally(shelf: Handle, change: number): number;
  countParameters(nativeFunction: number): number;
  /** These give the id of a function of native/runner/loops.h. A type that has no sort gives -1. */
  nativeLoop(name: string, body: number, combine: number | undefined): number;
  nativeSort(...arrayTypes: string[]): number;
  /** A copy of the descriptor, which is closed when nothing holds it. Undefined if the process can have no more. */
  keepOpen(descriptor: number): [Handle, descriptor: number] | undefined;

  /** NO_HANDLE if there is no memory. */
  makeTable(mostBytes: number): Handle;
  /** tables.ts has the fields of these. `holdKey` is `getKey`, and gives a box a handle. */
  hasKey(key: string | number): void;
  getKey(key: string | number): void;
  holdKey(key: string | number): void;
  setKey(key: string | number): void;
  replaceKey(key: string | number): void;
  addToKey(key: string | number): void;
  deleteKey(key: string | number): void;
  sizeOfTable(table: Handle): number;
  clearTable(table: Handle): void;
  /** `runs` are the keys that are text, joined. `next` is -1 at the end. Undefined if there is no memory. */
  scanTable(table: Handle, from: number): { cells: Float64Array; runs: string[]; next: number } | undefined;

  /** `mark` is that of the thread which makes the value. Without one the caller has to `define` it. */
  declare(key: string, mark: string): { handle: Handle; mark?: string };
  define(declared: Handle, outcome: Outcome): void;

  makeChannel(capacity: number): Handle;
  /** These leave NO_HANDLE if they are done at once. */
  send(): void;
  receive(): void;
  closeChannel(channel: Handle, withError: boolean): void;
  closeAfter(channel: Handle, producer: Handle): void;
  /** Closes it, and frees its values. */
  discardChannel(channel: Handle): void;
  isClosed(channel: Handle): boolean;
  /** A future without a handle counts as fulfilled. */
  addCase(kind: CaseKind, key: string, channelOrFuture: Handle): void;
  dropCases(count: number): void;
  select(count: number): Handle;
  /** Returns the key, and leaves the case's outcome in Word.Choice. */
  takeChoice(attachment: number): string;

  makeCompleter(): Handle;
  complete(completer: Handle, outcome: Outcome): void;
  /** False if it has been resolved already. */
  adopt(completer: Handle, future: Handle): boolean;
  isComplete(completer: Handle): boolean;
  follow(completer: Handle): Handle;

  makeGroup(): Handle;
  cancelGroup(group: Handle): void;
  join(group: Handle): Handle;
  defer(): void;
  /** False if it was not admitted. */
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

  makeArena(shape: Shape, setup: Chore | undefined): Handle;
  makeDebugScheduler(seed: number | undefined): Handle;
  currentArena(): Handle;
  /** The caller is on a debug scheduler. */
  isDirected(): boolean;
  maxConcurrencyOf(arena: Handle): number;
  reservedSlotsOf(arena: Handle): number;
  setPaused(arena: Handle, paused: boolean): void;
  initialize(arena: Handle): Handle;
  addObserver(arena: Handle, onEntry: Chore | undefined, onExit: Chore | undefined): number;
  removeObserver(arena: Handle, observer: number): void;
  /** The caller releases the shelves. */
  observersOf(arena: Handle): [onEntry: Chore | undefined, onExit: Chore | undefined][];
  enter(arena: Handle): Wake;
  leave(): Wake;
  isInside(arena: Handle): boolean;
  hasEntered(): boolean;
  idle(arena: Handle): Handle;
  close(arena: Handle): Handle;

  workers(): number;
  /** 0 before the runtime has started. */
  maxLanes(): number;
  sweep(): void;
  stats(arena: Handle | undefined): Stats;
  /** The first two are JSON. */
  snapshot(): { tasks: string[]; cycles: string; text: string; dot: string };
  /** NO_HANDLE if there is no descriptor or no thread for it. */
  dumpOnSignal(signal: number): Handle;
  /** These return 0 or an errno. -1 says that there is a trace already. */
  startTrace(path: string): number;
  stopTrace(): number;
  limitParallelism(limit: number): Handle;
  countCpus(shape: Shape): number;
  topology(): Omit<Topology, 'cpus'>;
}

interface OwnerCalls {
  readonly key: number;
  /** False if the system refuses those that the runtime cannot do without. */
  startThreads(): boolean;
  /** Shares out the threads that the system allows, and returns how many lanes there is room for. */
  planThreads(workers: number): number;
  /** False if the runtime is running. */
  start(options: {
    workers: number;
    quantum: number;
    stackSize: number | undefined;
    usualLanes: number;
    maxLanes: number;
    idleTimeout: number;
    maxQueued: number;
    /** By `init`, whose options may replace the defaults that arenas have been running with. */
    isChosen: boolean;
  }): boolean;
  shutDown(timeout: number | undefined): Handle;
  failToStart(index: number, cause: string): void;
  beginExit(inHaste: boolean): void;
  /** False if it has returned early, since there is a printout. */
  awaitExit(): boolean;
  takePrintout(): { route: Route; bytes: Buffer }[];
  setEnvironment(json: string): void;
  /** `collect`, which also says whether there are failures to take. */
  readonly serveOwner: () => void;
  takeFailures(exiting: boolean): Handle[];
}

interface LaneCalls {
  next(): void;
  hold(hold: Hold): void;
  /** The lane belongs to one arena. */
  isResident(): boolean;
  /** And it is that arena's only one. */
  isSingleLane(): boolean;
  wearOut(): void;
  /** An arena loses nothing with this lane. */
  forgetState(): void;
  countStreams(change: number): void;
  noteExit(): void;
  environment(): string;
  print(route: number, bytes: Buffer): void;
  /** Blocks until the owner has posted it. False if the thread is being terminated. */
  orderParcel(id: number): boolean;
  /** Returns 0 or an errno. */
  write(descriptor: number, bytes: Buffer): number;
  setCauseOfDeath(cause: string): void;

  /** Those whose futures still depend on this lane. */
  countTasks(): number;
  isLive(running: Handle): boolean;
  /** Fails the culprit, if there is one, and has the lane end after its other tasks. */
  fault(culprit: Handle, cause: string): void;

  canNestLoop(): boolean;
  /** These two give the event loop a turn, and return false if the thread is being terminated. */
  bury(): boolean;
  turnUnderWaiter(): boolean;
  unbury(): void;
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
  /** `lane` is -1 if the parcel is to be thrown away. */
  relay: (lane: number, parcel: number) => void;
  warn: (text: string) => void;
  /** False if there is no listener. */
  beforeExit: () => boolean;
  exit: () => void;
}

interface Addon {
  connectOwner(mailbox: Mailbox, hooks: Hooks): Calls;
  connectLane(mailbox: Mailbox, hooks: Hooks, runtime: number, index: number): Calls;
  readonly mostSlots: number;
  /** What is said when the system refuses a thread. */
  readonly noThread: string;
  readonly mostMessageBytes: number;
  readonly mostLanes: number;
  /** Bytes of a lane's stack, and the part of them that any task can count on. */
  readonly laneStackSize: number;
  readonly taskStackSize: number;
}

export const addon = loadAddon() as Addon;
