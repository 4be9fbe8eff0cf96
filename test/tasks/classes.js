const { copyable } = require('green-arena');

class Point {
  constructor(x, y) {
    Object.assign(this, { x, y });
  }
  get length() {
    return Math.hypot(this.x, this.y);
  }
}

class Money {
  #cents;
  constructor(cents) {
    this.#cents = cents;
  }
  get cents() {
    return this.#cents;
  }
}

/** Its constructor takes a copy of the list, so `load` has to be given finished values. */
class Box {
  #items;
  constructor(items) {
    this.#items = [...items];
  }
  get items() {
    return this.#items;
  }
}

class HttpError extends Error {
  name = 'HttpError';
  status = 404;
}

class SealedError extends Error {
  #secret;
  constructor(secret) {
    super('sealed');
    this.#secret = secret;
  }
  get secret() {
    return this.#secret;
  }
}

class Index extends Map {
  label = 'index';
}
class Stack extends Array {}
class Pixels extends Uint8Array {
  width = 2;
}
class Broken {}

for (const type of [Point, HttpError, Index, Stack, Pixels]) copyable(module, type);
copyable(module, Money, { save: ({ cents }) => cents, load: (cents) => new Money(cents) });
copyable(module, Box, { save: ({ items }) => items, load: (items) => new Box(items) });
copyable(module, SealedError, { save: ({ secret }) => secret, load: (secret) => new SealedError(secret) });
copyable(module, Broken, {
  save: () => 0,
  load: () => {
    throw new RangeError('cannot load');
  },
});

module.exports = { Box, Broken, HttpError, Index, Money, Pixels, Point, SealedError, Stack };
