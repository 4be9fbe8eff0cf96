// This folder is built into a file of its own, which plain JavaScript never loads. That file has its own copy
// of whatever it imports from outside, so those modules must hold no state.
export { adoptLoaders, adopted } from './adopt';
export { describeLoaders, type Loaders } from './describe';
export { adoptEnvironment, describeEnvironment, type Environment } from './environment';
