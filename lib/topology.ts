import { availableParallelism } from 'node:os';
import { native } from './native/connection';

export interface Topology {
  cpus: number;
  /** The values that `numaNode` may have. Empty where oneTBB cannot bind threads. */
  numaNodes: number[];
  /** The values that `coreType` may have, slowest first. */
  coreTypes: number[];
  tbbVersion: string;
}

export function topology(): Topology {
  const { numaNodes, coreTypes, tbbVersion } = native.topology();
  return { cpus: availableParallelism(), numaNodes: [...numaNodes], coreTypes: [...coreTypes], tbbVersion };
}
