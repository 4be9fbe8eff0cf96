const adder = require('adder');
const multiplier = require('multiplier');

console.log(adder.library === multiplier.library, adder.add(1, 2), multiplier.multiply(6, 7));
adder.library.wait(adder.library.shutdown());
console.log(multiplier.multiply(2, 3), adder.add(3, 4));
try {
  multiplier.library.spawn(adder.task, 1, 2);
} catch (error) {
  console.log(error.message);
}
