// A lint rule has to be synchronous, and the checker that this one needs is not.
const { Arena, isMain, task, wait } = require('green-arena');

const check = task(module, async (word) => ({ isRight: await Promise.resolve(word !== 'teh') }));

const arena = isMain() ? new Arena({ maxConcurrency: 1 }) : undefined;
const checkSync = (word) => wait(arena.enqueue(check, word));

const create = (context) => ({
  Identifier(node) {
    if (!checkSync(node.name).isRight) context.report({ node, message: `"${node.name}" is misspelt` });
  },
});

module.exports = { checkSync, rules: { words: { create } } };
