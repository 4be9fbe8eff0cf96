// Futures as arguments. Each leaves a gap in the list, whose last element says where the gaps are, and
// the thread that runs the task fills them.
import { Turn, TurnRequest, placeTurns } from '../async-value/turn';
import { takeUnfinished, whenFinished } from '../codec/decode';
import { send } from '../codec/send';
import { DeadlockError, withCode } from '../errors/classes';
import { NativeFuture, State } from '../future/future';
import { Request } from '../future/request';
import { native } from '../native/connection';
import { Access, Outcome } from '../native/protocol';
import { beginValue } from '../results/results';
import type { Running } from '../running/running';
import type { TaskDefinition } from './task';

export function hasFutures(args: unknown[]): boolean {
  for (let i = 0; i < args.length; i++) if (typeof args[i] === 'object' && args[i] instanceof NativeFuture) return true;
  return false;
}

const isTurnToHold = (value: unknown): value is TurnRequest =>
  value instanceof TurnRequest && value.turn.access !== Access.Peek;

function outcomeOf({ status, failure }: NativeFuture): Outcome {
  if (status === State.Fulfilled) return Outcome.Value;
  return failure === Outcome.Cancelled ? Outcome.Cancelled : Outcome.Thrown;
}

type WaitCheck = (blocking: boolean) => void;
const passedOn = new Set<WaitCheck | undefined>();

/** For a `checkMayWait` that also holds for every task that depends on its future. */
export function passedToDependants(check: WaitCheck): WaitCheck {
  passedOn.add(check);
  return check;
}

/** The futures among the arguments of one call. */
export class Dependencies {
  private readonly positions: number[] = [];
  private readonly requests: TurnRequest[];

  constructor(private readonly args: unknown[]) {
    for (let i = 0; i < args.length; i++) if (args[i] instanceof NativeFuture) this.positions.push(i);
    this.requests = args.filter(isTurnToHold);
  }

  makeArguments(): unknown[] {
    if (this.requests.some((request, i) => request.isUsed || this.requests.indexOf(request) !== i)) {
      const message =
        'A turn can be passed to one task, once, unless it has been waited for. Call read() or write() again';
      throw withCode(new TypeError(message), 'ERR_TURN_USED');
    }
    const gapFor = (arg: unknown): unknown => (isTurnToHold(arg) ? arg.turn : undefined);
    return [...this.args.map((arg) => (arg instanceof NativeFuture ? gapFor(arg) : arg)), this.positions];
  }

  /** Tells the addon, for the next task that is made. */
  stage(task: TaskDefinition): void {
    const open = this.args.filter((arg): arg is TurnRequest => arg instanceof TurnRequest && arg.turn.isOpen);
    const turns = open.map(({ turn }) => turn.handle);
    if (task.options.detached) for (const turn of turns) native.detachTurn(turn);
    placeTurns();
    const conflict = turns.length > 0 && native.findConflict(turns);
    if (conflict) throw new DeadlockError(`"${task.name}" could never start: ${conflict}`);
    for (const position of this.positions) {
      const future = this.args[position] as NativeFuture;
      if (isTurnToHold(future) && future.turn.isOpen) {
        native.dependOnTurn(future.turn.handle);
      } else if (future.status === State.Pending) {
        native.dependOn(future.handle);
      } else {
        send(task, `arguments[${position}]`, future.value);
        native.dependOnResult(outcomeOf(future));
      }
    }
  }

  accept(dependant: Pick<NativeFuture, 'checkMayWait'>): void {
    const { requests } = this;
    for (const request of requests) request.handOver();
    for (const position of this.positions) {
      const future = this.args[position] as NativeFuture;
      future.observe();
      const { status, checkMayWait } = future as { status: State; checkMayWait?: WaitCheck };
      if (status === State.Pending && passedOn.has(checkMayWait)) dependant.checkMayWait = checkMayWait;
      // A request now belongs to the dependant.
      if (future instanceof Request) future.parent = undefined;
    }
    if (requests.length === 0 || dependant.checkMayWait) return;
    dependant.checkMayWait = (blocking) => {
      if (blocking) for (const request of requests) request.checkNotBehindOwnTurn();
    };
  }

  giveUp(): void {
    native.forgetNextTask();
    for (const request of this.requests) if (!request.isUsed) request.cancel();
  }
}

/** Turns the decoded list of a task that had dependencies into its arguments. */
export function fillDependencies(running: Running, args: unknown[]): void {
  try {
    (args.pop() as number[]).forEach((position, index) => {
      native.takeDependency(running.handle, index);
      const gap = args[position];
      whenFinished(beginValue(0), (value) => {
        args[position] = gap instanceof Turn ? gap.beginAsArgument(running, value) : value;
      });
      const unfinished = takeUnfinished();
      if (unfinished) running.source.prepareCall(unfinished);
    });
  } catch (error) {
    running.source.takePreparations();
    throw error;
  }
}
