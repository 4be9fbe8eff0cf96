/// <reference lib="esnext.disposable" preserve="true" />
import { becomeLane } from './lane/serve';
import { seat } from './native/seat';
import { becomeOwner } from './runtime/owner';

export { Arena } from './arena/arena';
export type { ArenaOptions } from './arena/arena-options';
export { DebugScheduler } from './arena/debug-scheduler';
export { limitParallelism } from './arena/limit-parallelism';
export type { ArenaObserver } from './arena/observer';
export { TaskGroup, type GroupStatus } from './arena/task-group';
export type { TaskHandle } from './arena/task-handle';
export { topology } from './arena/topology';
export { AsyncValue } from './async-value/async-value';
export { Channel } from './channel/channel';
export { select, type SelectCase, type Selected } from './channel/select';
export { stream } from './channel/stream';
export { copyable } from './codec/copyable';
export { sharedCopy } from './codec/shared-copy';
export { transfer } from './codec/transfer';
export { dumpOnSignal, snapshot, type Snapshot, type SnapshotTask } from './diagnostics/snapshot';
export { stats } from './diagnostics/stats';
export { ChannelClosedError, DeadlockError, LaneLostError, LimitError, TimeoutError } from './errors/classes';
export type { Future } from './future/future';
export type { ModuleRef } from './host/module-ref';
export { isMain } from './loading/is-main';
export type { Stats, Times, Topology } from './native/reports';
export type { Range } from './parallel/checks';
export { parallelFor, parallelReduce } from './parallel/loops';
export { parallelMap, type MapOptions } from './parallel/map';
export { parallelSort } from './parallel/sort';
export { parallelStream, type StreamOptions } from './parallel/stream';
export { currentTask, type CurrentTask } from './running/current-task';
export { TaskLocal } from './running/task-local';
export { init, shutdown, type RuntimeOptions } from './runtime/runtime';
export { trace } from './runtime/trace';
export { includeDir, loadNative } from './task/load-native';
export { spawn } from './task/spawn';
export { importTask, partial, task, type Args, type Task, type TaskOptions } from './task/task';
export { Completer } from './waiting/completer';
export { sleep, yieldNow } from './waiting/sleep';
export { wait, type WaitOptions } from './waiting/wait';

// This file is also what a lane's Worker starts with.
if (seat) becomeLane(seat);
else becomeOwner();
