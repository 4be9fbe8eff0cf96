const library = require('green-arena');

const { spawn, task, wait } = library;
const add = task(module, (a, b) => a + b);

module.exports = { library, task: add, add: (a, b) => wait(spawn(add, a, b)) };
