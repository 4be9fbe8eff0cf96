import { checkOptions, integer, ofType, oneOf } from '../errors/checks';
import { withCode } from '../errors/classes';
import { addon, type Shape } from '../native/addon';
import { native } from '../native/connection';
import { Priority } from '../native/protocol';
import { defaultSlots, maxLanes } from '../runtime/runtime';
import type { Task } from '../task/task';
import { checkChore } from './chore';
import { topology } from './topology';

/** The options of `new Arena`. */
export interface ArenaOptions {
  /**
   * Most tasks executing at once; a task that waits or awaits is not executing. Default: `lanes`, or
   * the CPUs that meet the constraints, or without any the runtime's `workers`.
   */
  maxConcurrency?: number;
  /** Slots kept for threads that enter through `execute`. Default 0. */
  reservedSlots?: number;
  /** A lower priority gets only the CPUs that the higher ones leave. Default 'normal'. */
  priority?: 'low' | 'normal' | 'high';
  /** One of `topology().numaNodes`. */
  numaNode?: number;
  /** One of `topology().coreTypes`. */
  coreType?: number;
  /** How many hardware threads of each core are used. Default: all. */
  maxThreadsPerCore?: number;
  /** Most tasks accepted from outside and not yet ended; one more is a LimitError. For shedding load. */
  maxPending?: number;
  /** This many lanes serve only this arena, and keep their state until it closes. 1 is a stateful worker. */
  lanes?: number;
  /**
   * With `lanes: 1`: if the lane is lost, later tasks get a new one, without its state. By default they fail with
   * LaneLostError until `initialize()` is called.
   */
  restart?: boolean;
  /** Runs once on each lane, replacements included, before that lane's first task of this arena. */
  setup?: Task<[]>;
}

const PRIORITIES = { low: Priority.Low, normal: Priority.Normal, high: Priority.High };
const ANY = -1;

const CHECKS = {
  maxConcurrency: integer(1, addon.mostSlots),
  reservedSlots: integer(0, addon.mostSlots),
  priority: oneOf(Object.keys(PRIORITIES)),
  numaNode: integer(0, addon.mostSlots),
  coreType: integer(0, addon.mostSlots),
  maxThreadsPerCore: integer(1, addon.mostSlots),
  maxPending: integer(1, Number.MAX_SAFE_INTEGER),
  lanes: integer(1, addon.mostLanes),
  restart: ofType('boolean'),
  setup: checkChore,
};

const unmet = (message: string): Error => withCode(new RangeError(message), 'ERR_CONSTRAINT');

/** @internal oneTBB would ignore constraints that it cannot apply. */
export function bindableTopology(): ReturnType<typeof topology> {
  const found = topology();
  if (found.numaNodes.length > 0) return found;
  throw unmet(
    'Arenas cannot be bound to CPUs here: oneTBB needs tbbbind and hwloc for that, and Linux. Install those, or leave out numaNode, coreType and maxThreadsPerCore',
  );
}

function countConstrainedCpus(shape: Shape): number {
  const { numaNodes, coreTypes } = bindableTopology();
  for (const [name, present] of [['numaNode', numaNodes] as const, ['coreType', coreTypes] as const]) {
    if (shape[name] === ANY || present.includes(shape[name])) continue;
    throw unmet(`This machine has no ${name} ${shape[name]}. Use one of those in topology(): [${present.join(', ')}]`);
  }
  const cpus = native.countCpus(shape);
  if (cpus > 0) return cpus;
  throw unmet('No CPU of this process meets all the constraints of the arena. Leave one out');
}

/** @internal */
export function shapeOf(options: ArenaOptions): Shape {
  checkOptions('new Arena()', options, CHECKS);
  const { reservedSlots = 0, numaNode = ANY, coreType = ANY, maxThreadsPerCore = ANY } = options;
  const { lanes = 0, maxPending = 0, restart = false } = options;
  if (lanes > 0 && lanes > maxLanes()) {
    throw unmet(
      `The option lanes of new Arena() is ${lanes}, but there can be only ${maxLanes()} in all. Ask for fewer, or first raise maxLanes with init()`,
    );
  }
  const priority = PRIORITIES[options.priority ?? 'normal'];
  const shape = {
    maxConcurrency: ANY,
    reservedSlots,
    priority,
    numaNode,
    coreType,
    maxThreadsPerCore,
    lanes,
    maxPending,
    restart,
  };
  const isConstrained = [numaNode, coreType, maxThreadsPerCore].some((value) => value !== ANY);
  const cpus = isConstrained ? countConstrainedCpus(shape) : defaultSlots();
  shape.maxConcurrency = options.maxConcurrency ?? (lanes ? Math.min(lanes + reservedSlots, addon.mostSlots) : cpus);
  integer(0, shape.maxConcurrency)(reservedSlots, 'The option reservedSlots of new Arena()');
  return shape;
}
