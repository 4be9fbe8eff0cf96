import { usableCpus } from './container';
import { native } from './native/connection';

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

/** The CPUs of this machine, and the constraints that an arena can have here. */
export function topology(): Topology {
  const { numaNodes, coreTypes, tbbVersion } = native.topology();
  return { cpus: usableCpus(), numaNodes: [...numaNodes], coreTypes: [...coreTypes], tbbVersion };
}
