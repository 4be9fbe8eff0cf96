const { join } = require('node:path');
const { findGrowth, summarise } = require('./soak/gauges');
const { root, runNode, runProgram } = require('./support/programs');

test('a few seconds of the soak give only right results', async () => {
  const { code, stdout, stderr } = await runNode([join(root, 'test', 'soak', 'main.js'), '--minutes', '0.1']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/^Seed 1: [1-9]\d* acts, and every result was right$/m);
});

test('the soak ends a stall, and shows who is waiting', async () => {
  const { code, stderr } = await runProgram('soak-stall.js', '');
  expect(code).toBe('SIGKILL');
  expect(stderr).toMatch(/^Stalled: a wait for nothing[^]*1 live task[^]*Completer/);
});

test('the soak takes a lasting rise for growth, and not a single peak', () => {
  const flat = { otherRssMiB: 100, mallocMiB: 10, ownerHeapMiB: 7, residentHeapMiB: 7, threads: 50, descriptors: 30 };
  const risen = { ...flat, otherRssMiB: 200, descriptors: 31 };
  expect(findGrowth(flat, summarise([flat, risen, flat]))).toEqual([]);
  expect(findGrowth(flat, summarise([flat, risen, risen]))).toEqual([
    'otherRssMiB has grown from 100 to 200',
    'descriptors has grown from 30 to 31',
  ]);
});
