import { usableCpus } from '../host/container';
import { native } from '../native/connection';
import type { Topology } from '../native/reports';

/** The CPUs of this machine, and the constraints that an arena can have here. */
export function topology(): Topology {
  const { numaNodes, coreTypes, tbbVersion } = native.topology();
  return { cpus: usableCpus(), numaNodes: [...numaNodes], coreTypes: [...coreTypes], tbbVersion };
}
