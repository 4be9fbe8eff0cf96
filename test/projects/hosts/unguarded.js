const { spawn, task } = require('green-arena');

require('eslint-plugin-spelling');
try {
  spawn(task(module, () => 1));
} catch (error) {
  console.log(error.code);
}
