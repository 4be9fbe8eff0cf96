// This thread's side of a turn on an AsyncValue.
import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { send, sendError } from '../codec/send';
import { cancellationOf, DeadlockError, withCode } from '../errors/classes';
import { State, type NativeFuture } from '../future/future';
import { Request } from '../future/request';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastHandle, setStarter } from '../native/fields';
import { Access, type Outcome } from '../native/protocol';
import { currentRunning, starterHandle, type Running } from '../running/running';

const SUBJECTS = [{ name: 'AsyncValue.read()' }, { name: 'AsyncValue.write()' }, { name: 'AsyncValue.get()' }];

/**
 * Asked for, and not yet in line. Placing waits until the thread does something that another could
 * notice, so that all the turns among one call's arguments are placed at once.
 */
let unplaced: Turn[] = [];
let placingSoon = false;

export function placeTurns(): void {
  if (unplaced.length === 0) return;
  const handles = unplaced.filter((turn) => turn.isOpen).map((turn) => turn.handle);
  unplaced = [];
  native.placeTurns(handles);
}

function placeSoon(turn: Turn): void {
  unplaced.push(turn);
  if (placingSoon) return;
  placingSoon = true;
  queueMicrotask(() => {
    placingSoon = false;
    placeTurns();
  });
}

/** What the holder of a turn gets. */
class Holding implements Disposable {
  readonly #turn: Turn;

  constructor(
    turn: Turn,
    public value: unknown,
  ) {
    this.#turn = turn;
  }

  [Symbol.dispose](): void {
    this.#turn.dispose();
  }
}

export class Turn {
  /** The task that answers for it, if any. */
  holder: Running | undefined = undefined;
  private holding: Holding | undefined = undefined;
  private isCommitted = false;

  constructor(
    public handle: Handle,
    readonly access: Access,
    private readonly onClose?: () => void,
  ) {}

  /** This thread still answers for it. */
  get isOpen(): boolean {
    return this.handle !== NO_HANDLE;
  }

  begin(value: unknown): Holding {
    this.holding = new Holding(this, value);
    // A reader's assignment would be lost, so it is made an error.
    if (this.access !== Access.Write) Object.freeze(this.holding);
    return this.holding;
  }

  /** The addon releases such a turn when the task and its children have ended. */
  beginAsArgument(running: Running, value: unknown): Holding {
    this.holder = running;
    running.whenEnding((failed) => {
      try {
        if (failed || !this.isOpen) return;
        if (this.isCommitted) this.release();
        else this.commit();
      } finally {
        this.close();
      }
    });
    return this.begin(value);
  }

  private commit(): void {
    if (this.access !== Access.Write || this.isCommitted) return;
    try {
      send(SUBJECTS[Access.Write], 'value', this.holding?.value);
    } catch (error) {
      this.fail(error);
      throw error;
    }
    native.commitTurn(this.handle);
    this.isCommitted = true;
  }

  /**
   * `using` also disposes of it on an exception, and does not say so. So a task's write counts only once that task is
   * seen to go on.
   */
  dispose(): void {
    if (!this.isOpen) return;
    if (this.access !== Access.Write || !this.holder || this.holder !== currentRunning()) {
      this.release();
      return;
    }
    this.commit();
    placeTurns();
    this.holder.whenGoingOn(() => this.release());
  }

  release(): void {
    if (!this.isOpen) return;
    this.commit();
    placeTurns();
    native.finishTurn(this.handle);
    this.close();
  }

  fail(error: unknown): void {
    placeTurns();
    sendError(SUBJECTS[this.access], error);
    native.failTurn(this.handle);
    this.close();
  }

  giveUp(): void {
    if (!this.isOpen) return;
    placeTurns();
    native.giveUpTurn(this.handle);
    this.close();
  }

  close(): void {
    if (!this.isOpen) return;
    native.release(this.handle);
    this.handle = NO_HANDLE;
    this.onClose?.();
  }

  [toReference](): Reference {
    return { kind: ReferenceKind.Turn, handle: this.isOpen ? this.handle : undefined, data: this.access };
  }
}

revivers[ReferenceKind.Turn] = (handle, access) => new Turn(handle, access as Access);

let requestsMade = 0;

function ask(value: Handle, access: Access): Handle {
  setStarter(starterHandle());
  return native.askTurn(value, access);
}

/** The future of `read`, `write` or `get`. */
export class TurnRequest extends Request {
  readonly turn: Turn;
  private readonly number = requestsMade++;
  private readonly requester = currentRunning();
  private handedOver = false;

  /** `open` has the calling task's requests on the same value, oldest first, until they are released or handed over. */
  constructor(
    value: Handle,
    access: Access,
    private readonly open: Set<TurnRequest>,
  ) {
    super(ask(value, access), SUBJECTS[access]);
    this.turn = new Turn(lastHandle(), access, () => {
      open.delete(this);
      forget?.();
    });
    // A `get` holds nobody up, so it may outlive its task, which may then return it.
    this.turn.holder = this.requester;
    const holds = access !== Access.Peek;
    const forget = holds
      ? this.requester?.whenEnding((failed, error) => this.endWithRequester(failed, error))
      : undefined;
    if (holds) open.add(this);
    placeSoon(this.turn);
  }

  /** It has gone to a task, or its value to a caller. */
  get isUsed(): boolean {
    return this.handedOver || this.observed;
  }

  override get state(): NativeFuture['state'] {
    placeTurns();
    return super.state;
  }

  private endWithRequester(failed: boolean, error: unknown): void {
    if (this.status !== State.Fulfilled || !this.isUsed) {
      this.dropCallbacks();
      this.cancel();
    } else if (failed) {
      this.turn.fail(error);
    } else {
      this.turn.release();
    }
  }

  handOver(): void {
    this.handedOver = true;
    this.turn.close();
    const message = 'This turn was passed to a task, which has its value. Wait for that task, or call read() again';
    this.abandon(
      withCode(Object.assign(Object.create(TypeError.prototype) as TypeError, { message }), 'ERR_TURN_USED'),
    );
  }

  override get endsOnFailure(): boolean {
    return true;
  }

  override get isOpenEnded(): boolean {
    return true;
  }

  override cancel(reason?: unknown): void {
    if (this.status === State.Rejected || (this.status === State.Fulfilled && (this.isUsed || !this.turn.isOpen)))
      return;
    this.turn.giveUp();
    this.abandon(cancellationOf(this.subject.name, reason));
  }

  override checkMayWait(blocking: boolean): void {
    placeTurns();
    if (blocking) this.checkNotBehindOwnTurn();
  }

  checkNotBehindOwnTurn(): void {
    for (const earlier of this.open) {
      if (earlier.number >= this.number) return;
      // Outside a task, other code of the thread may hold it, but is blocked just the same.
      if (earlier.requester !== currentRunning() || !this.conflictsWith(earlier.turn)) continue;
      this.cancel();
      throw new DeadlockError(
        `${this.subject.name} comes after a turn on the same value that the waiting code holds itself. Dispose of that one first`,
      );
    }
  }

  /** Two reads conflict too if a write has come between them. */
  private conflictsWith(earlier: Turn): boolean {
    if (earlier.access === Access.Write || this.turn.access === Access.Write) return true;
    return this.turn.isOpen && native.findConflict([earlier.handle, this.turn.handle]) !== '';
  }

  override onValue(value: unknown): void {
    if (this.turn.access === Access.Peek) {
      this.turn.close();
      super.onValue(value);
    } else {
      super.onValue(this.turn.begin(value));
    }
  }

  override onError(error: unknown, outcome: Outcome): void {
    this.turn.giveUp();
    super.onError(error, outcome);
  }
}
