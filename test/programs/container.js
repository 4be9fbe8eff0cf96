// Pretends to be in a container on a machine with 64 CPUs. The argument names the container.
const fs = require('node:fs');
const os = require('node:os');

const files = {
  'version 2': { '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': '250000 100000\n' },
  'version 2, limited from above': {
    '/proc/self/cgroup': '0::/pods/one\n',
    '/sys/fs/cgroup/pods/one/cpu.max': 'max 100000\n',
    '/sys/fs/cgroup/pods/cpu.max': '50000 100000\n',
  },
  'version 1': {
    '/proc/self/cgroup': '5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n',
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '200000\n',
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
  },
  'no quota': {
    '/proc/self/cgroup': '1:cpu:/\n',
    '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '-1\n',
    '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000\n',
  },
  memory: {},
}[process.argv[2]];

const { existsSync, readFileSync } = fs;
const isPretended = (path) => String(path).includes('/cgroup');
fs.existsSync = (path) => (isPretended(path) ? path in files : existsSync(path));
fs.readFileSync = (path, options) => (isPretended(path) ? files[path] : readFileSync(path, options));
os.availableParallelism = () => 64;
process.constrainedMemory = () => (process.argv[2] === 'memory' ? 256 * 2 ** 20 : 0);

const { Arena, stats, topology, wait } = require('green-arena');

if (process.argv[2] === 'memory') {
  wait(new Arena().initialize());
  console.log(String(stats().lanes));
} else {
  console.log(`${topology().cpus} ${new Arena().maxConcurrency}`);
}
