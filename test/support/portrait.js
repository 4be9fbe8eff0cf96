const { types } = require('node:util');

/**
 * A text that two values share only if they are alike in every way that structuredClone keeps: types,
 * key order, holes, -0, which objects are the same object, and which views share a buffer.
 */
module.exports = function portrait(root) {
  const numbers = new Map();
  const all = (values) => [...values].map(draw).join();
  const fields = (object) => all(Object.entries(object).flat());

  function contents(value) {
    if (ArrayBuffer.isView(value)) return all([value.buffer, value.byteOffset, value.byteLength]);
    if (types.isArrayBuffer(value))
      return all([Buffer.from(value).toString('hex'), value.resizable, value.maxByteLength]);
    if (types.isMap(value)) return all([...value].flat());
    if (types.isSet(value)) return all(value);
    if (types.isRegExp(value)) return all([value.source, value.flags, value.lastIndex]);
    if (types.isDate(value) || types.isBoxedPrimitive(value)) return draw(value.valueOf());
    if (types.isNativeError(value)) return all([value.name, value.message]);
    return `${Array.isArray(value) ? value.length : ''} ${fields(value)}`;
  }

  function draw(value) {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : `${typeof value} ${value}`;
    if (numbers.has(value)) return `#${numbers.get(value)}`;
    numbers.set(value, numbers.size);
    return `${Object.getPrototypeOf(value).constructor.name}(${contents(value)})`;
  }

  return draw(root);
};
