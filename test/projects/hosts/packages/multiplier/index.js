const library = require('green-arena');
const { add } = require('adder');

const { Arena, task, wait } = library;
const arena = new Arena();
const multiply = task(module, (a, b) => Array.from({ length: b }).reduce((sum) => add(sum, a), 0));

module.exports = { library, multiply: (a, b) => wait(arena.enqueue(multiply, a, b)) };
