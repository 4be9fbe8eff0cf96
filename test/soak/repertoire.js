// An act uses some features, and throws unless every result is right. Each file of acts/ has up to three kinds:
//
//   anywhere  only awaits, so it runs on the owner or inside an async task
//   onOwner   may block, or needs the owner's schedulers
//   costly    uses up a lane or every slot, so these run one at a time
const { spawn, task } = require('green-arena');
const { randomFrom } = require('./random');

const files = ['arenas', 'channels', 'diagnostics', 'dropping', 'loops', 'native', 'stopping', 'tasks', 'values'].map(
  (name) => require(`./acts/${name}`),
);
const acts = Object.assign({}, ...files.flatMap(Object.values));

exports.names = Object.keys(acts);
exports.namesOf = (kind) => files.flatMap((file) => Object.keys(file[kind] ?? {}));

/** `stage` has the shared `arenas`, the `native` tasks and the number of `workers`. */
exports.perform = async (name, seed, stage, maySpawn = true) => {
  const random = randomFrom(seed);
  const starts = stage.arenas.map((arena) => arena.enqueue.bind(arena));
  if (maySpawn) starts.push(spawn, spawn);
  await acts[name]({ ...stage, ...random, start: (...call) => random.pick(starts)(...call) });
};

exports.performInTask = task(module, async (...args) => await exports.perform(...args));
