/** A source of choices that depend only on the seed. */
exports.randomFrom = (seed) => {
  const below = (bound) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
  return {
    below,
    between: (least, most) => least + below(most - least + 1),
    pick: (choices) => choices[below(choices.length)],
    /** Scrambled, or the new source would repeat this one's choices. */
    seed: () => Math.imul(below(2 ** 32) ^ (seed >>> 15), 0x85ebca6b) >>> 0,
  };
};
