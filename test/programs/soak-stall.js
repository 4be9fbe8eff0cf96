// Blocks the owner for ever, under the soak's watchdog.
const { Completer, spawn, wait } = require('green-arena');
const { startWatchdog } = require('../soak/watchdog');
const { echo } = require('../tasks/basic');

const stuck = spawn(echo, new Completer().future);
void startWatchdog(100).watch(0, 'a wait for nothing', () => wait(stuck));
