const { readFileSync } = require('node:fs');

/** The most bytes that this process has had. On Linux `maxRSS` is at least that of the process which started it. */
exports.peakMemory = () =>
  1024 *
  (process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
    : process.resourceUsage().maxRSS);
