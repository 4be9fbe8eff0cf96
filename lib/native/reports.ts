// What the addon reports of the runtime and the machine.

/** How long tasks took, in milliseconds. The percentiles are within 7%. */
export interface Times {
  /** The median. */
  p50: number;
  /** The 99th percentile. */
  p99: number;
  /** The longest that was timed. */
  max: number;
}

/** What `stats` counts. */
export interface Stats {
  /** Tasks that are ready and have not begun. */
  queued: number;
  /** Tasks that are executing. */
  running: number;
  /** Tasks that have begun, and are waiting, awaiting, or left with children to wait for. */
  waiting: number;
  /** Tasks that have ended with a result. */
  completed: number;
  /** Tasks that have ended with an error. */
  failed: number;
  /** Tasks that have ended by being cancelled. */
  cancelled: number;
  /** Tasks that one lane queued and another took. */
  steals: number;
  /** Waits that gave up their slot. */
  suspensions: number;
  /** Times that a task on the green scheduler lost its slot. */
  preemptions: number;
  /** Lanes that are alive, or that serve the arena. */
  lanes: number;
  /** From 0 to 1: how much of the time since their first use the slots have been taken. */
  utilization: number;
  /** From being ready to beginning. */
  queueTime: Times;
  /** From beginning to the end of the task's function, waits included. */
  runTime: Times;
}

/** What `topology` finds. */
export interface Topology {
  /** How many CPUs affinity and a container's quota allow. */
  cpus: number;
  /** The values that `numaNode` may have. Empty where oneTBB cannot bind threads. */
  numaNodes: number[];
  /** The values that `coreType` may have, slowest first. */
  coreTypes: number[];
  /** The version of the oneTBB that is loaded. */
  tbbVersion: string;
}
