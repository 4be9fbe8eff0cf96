const Module = require('node:module');
const { join } = require('node:path');
const { spawn } = require('green-arena');

const resolveFilename = Module._resolveFilename;
Module._resolveFilename = (name, ...rest) => resolveFilename(name === '~paths' ? 'path' : name, ...rest);

spawn(require(join(__dirname, 'hooked.cjs')).separator).catch((error) => console.log(error.message));
