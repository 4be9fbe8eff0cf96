// What the control groups of a container allow this process. Node 20 does not count their CPU quota.
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { dirname, join } from 'node:path';

const read = (...parts: string[]): string => (existsSync(join(...parts)) ? readFileSync(join(...parts), 'utf8') : '');

/** Infinity if that group has none. `controllers` is empty in version 2. */
function quotaOf(controllers: string, group: string): number {
  const folder = join('/sys/fs/cgroup', controllers, group);
  const [quota, period] = controllers
    ? [read(folder, 'cpu.cfs_quota_us'), read(folder, 'cpu.cfs_period_us')]
    : read(folder, 'cpu.max').split(' ');
  return Number(quota) > 0 ? Number(quota) / Number(period) : Infinity;
}

/** The least of the process's group and those above it. */
function findQuota(): number {
  const quotas = [];
  for (const [, controllers, own] of read('/proc/self/cgroup').matchAll(/^\d+:([^:]*):(\/.*)$/gm)) {
    if (controllers && !controllers.split(',').includes('cpu')) continue;
    for (let group = own; group !== '/'; group = dirname(group)) quotas.push(quotaOf(controllers, group));
    quotas.push(quotaOf(controllers, '/'));
  }
  return Math.min(...quotas);
}

let quota: number | undefined;

export function usableCpus(): number {
  return Math.min(availableParallelism(), Math.ceil((quota ??= findQuota())));
}

/** In bytes. */
export function memoryLimit(): number {
  return Math.min(process.constrainedMemory() || Infinity, totalmem());
}
