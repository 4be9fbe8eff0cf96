/// <reference lib="esnext.disposable" preserve="true" />
import { becomeLane } from './lane/serve';
import { seat } from './native/seat';
import { becomeOwner } from './owner';

export { Arena } from './arena';
export type { ArenaOptions } from './arena-options';
export { AsyncValue } from './async-value';
export { Channel } from './channel';
export { Completer } from './completer';
export { currentTask, type CurrentTask } from './current-task';
export { DebugScheduler } from './debug-scheduler';
export { dumpOnSignal, snapshot, type Snapshot, type SnapshotTask } from './diagnostics/snapshot';
export { stats, type Stats, type Times } from './diagnostics/stats';
export { trace } from './diagnostics/trace';
export { ChannelClosedError, DeadlockError, LaneLostError, LimitError, TimeoutError } from './errors';
export type { Future } from './future';
export { isMain } from './is-main';
export { limitParallelism } from './limit-parallelism';
export { includeDir, loadNative } from './load-native';
export type { ModuleRef } from './module-ref';
export type { ArenaObserver } from './observer';
export type { Range } from './parallel/checks';
export { parallelFor, parallelReduce } from './parallel/loops';
export { parallelMap, type MapOptions } from './parallel/map';
export { parallelSort } from './parallel/sort';
export { parallelStream, type StreamOptions } from './parallel/stream';
export { init, shutdown, type RuntimeOptions } from './runtime';
export { select, type SelectCase, type Selected } from './select';
export { sharedCopy } from './shared-copy';
export { sleep, yieldNow } from './sleep';
export { spawn } from './spawn';
export { stream } from './stream';
export { importTask, partial, task, type Args, type Task, type TaskOptions } from './task';
export { TaskGroup, type GroupStatus } from './task-group';
export type { TaskHandle } from './task-handle';
export { TaskLocal } from './task-local';
export { topology, type Topology } from './topology';
export { transfer } from './transfer';
export { wait, type WaitOptions } from './wait';

// This file is also what a lane's Worker starts with.
if (seat) becomeLane(seat);
else becomeOwner();
