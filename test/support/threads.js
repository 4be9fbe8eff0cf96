const { execFileSync } = require('node:child_process');
const { readdirSync } = require('node:fs');

/** The threads of this process. macOS has no /proc; its ps prints a heading and then a line for each. */
exports.countThreads = () =>
  process.platform === 'darwin'
    ? execFileSync('ps', ['-M', String(process.pid)], { encoding: 'utf8' })
        .trimEnd()
        .split('\n').length - 1
    : readdirSync('/proc/self/task').length;
