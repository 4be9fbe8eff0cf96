import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { Stats } from '../stats';
import type { AttachmentKind, Hold, Trait, Wake } from './protocol';
import { seat } from './seat';

/** This thread's number for a native object. */
export type Handle = number;
export const NO_HANDLE = -1;

/** The calls without parameters work through the mailbox; native/addon/mailbox.h has its fields. */
interface ClientCalls {
  spawn(): void;
  wait(): void;
  collect(): void;
  admits(): boolean;
  nameNextTask(name: string): void;

  attach(kind: AttachmentKind, value: ArrayBufferLike | Handle): void;
  takeAttachment(kind: AttachmentKind.Object, index: number): Handle;
  takeAttachment(kind: AttachmentKind, index: number): ArrayBufferLike;
  /** The same number for every handle of one object. */
  identify(handle: Handle): number;
  release(handle: Handle): void;

  intern(address: string): number;
  addressOf(functionId: number): string;
  learn(functionId: number, trait: Trait): void;

  observe(future: Handle): void;
  reportIfOrphan(failure: Handle): void;
  cancel(future: Handle): void;
  makeGroup(): Handle;
  join(group: Handle): Handle;

  makeArena(slots: number): Handle;
  slotsOf(arena: Handle): number;
  workers(): number;
  sweep(): void;
  enter(arena: Handle): Wake;
  leave(): Wake;
  isInside(arena: Handle): boolean;
  idle(arena: Handle): Handle;
  close(arena: Handle): Handle;
  stats(arena: Handle | undefined): Stats;
}

interface OwnerCalls {
  readonly key: number;
  /** False if the runtime is running. */
  start(options: { workers: number; maxLanes: number; idleTimeout: number }): boolean;
  shutDown(): Handle;
  failToStart(index: number, cause: string): void;
  prepareForExit(): void;
  /** `collect`, which also says whether there are failures to take. */
  serveOwner(): void;
  takeFailures(exiting: boolean): Handle[];
}

interface LaneCalls {
  next(): void;
  finish(): void;
  hold(hold: Hold): void;
  markLoaded(functionId: number): void;
  /** False if no task will be told. */
  setCauseOfDeath(cause: string): boolean;
  nameOf(running: Handle): string;
  isCancelled(running: Handle): boolean;
  watchCancellation(running: Handle): Handle;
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
  exit: () => void;
}

interface Addon {
  connectOwner(mailbox: Mailbox, hooks: Hooks): Calls;
  connectLane(mailbox: Mailbox, hooks: Hooks, runtime: number, index: number): Calls;
  readonly mostSlots: number;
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
