// Node's flag does not reach jest's sandbox, so this makes its `new Function` ask the context that has the flag.
const HostFunction = require('node:vm').runInThisContext('Function');

globalThis.Function = new Proxy(Function, { construct: (_, args) => new HostFunction(...args) });
