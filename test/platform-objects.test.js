const { Blob } = require('node:buffer');
const { createHmac, createSecretKey, generateKeyPairSync, webcrypto } = require('node:crypto');
const { once } = require('node:events');
const { BlockList, SocketAddress } = require('node:net');
const { createHistogram } = require('node:perf_hooks');
const { MessageChannel } = require('node:worker_threads');
const { Arena, Channel, Completer, partial, shutdown, spawn, transfer, wait } = require('green-arena');
const { times } = require('./support/schedulers');
const { echo } = require('./tasks/basic');
const tasks = require('./tasks/platform');
const { raise } = require('./tasks/values');

// (module (func (export "answer") (result i32) (i32.const 42)))
const WASM = '0061736d010000000105016000017f03020100070a0106616e7377657200000a06010400412a0b';

const roundTrip = (value) => wait(spawn(echo, value));

afterAll(() => shutdown());

describe('a port', () => {
  test.each(['answer', 'passOn'])('is moved to a task: %s', async (name) => {
    const { port1, port2 } = new MessageChannel();
    const done = spawn(tasks[name], transfer({ port: port2 }, [port2]));
    port1.postMessage(21);
    expect(await once(port1, 'message')).toEqual([42]);
    await done;
  });

  test('is moved in a result, while the main thread is blocked', async () => {
    const port = wait(spawn(tasks.makePort, 'hello'));
    expect(await once(port, 'message')).toEqual(['hello']);
    port.close();
  });

  test('has to be listed, and a refused call leaves it usable', async () => {
    const { port1, port2 } = new MessageChannel();
    expect(() => spawn(echo, { port: port2 })).toThrow(/arguments\[0\]\.port .* MessagePort.*transfer\(\)/);
    expect(() => spawn(echo, transfer(port2, [port2]), () => {})).toThrow('a function');
    port1.postMessage('still here');
    expect(await once(port2, 'message')).toEqual(['still here']);
    port1.close();
  });

  test('is closed if its task never starts', async () => {
    const arena = new Arena();
    arena.pause();
    const { port1, port2 } = new MessageChannel();
    arena.enqueue(echo, transfer(port2, [port2])).cancel();
    await once(
      port1.on('message', () => {}),
      'close',
    );
  });

  test('goes to one reader, and the next is told', async () => {
    const { port1, port2 } = new MessageChannel();
    const completer = new Completer();
    completer.resolve(transfer(port2, [port2]));
    const [first, second] = [spawn(tasks.readPort, completer), spawn(tasks.readPort, completer)];
    expect((await Promise.all([first, second])).sort()).toEqual(['ERR_ALREADY_MOVED', 'MessagePort']);
    port1.close();
  });
});

test('a WebAssembly module runs on a lane, and a shared memory is the same there', () => {
  expect(wait(spawn(tasks.runModule, new WebAssembly.Module(Buffer.from(WASM, 'hex'))))).toBe(42);
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
  wait(spawn(tasks.growAndWrite, memory));
  expect([new Uint8Array(memory.buffer)[0], memory.grow(0)]).toEqual([9, 2]);
  expect(() => spawn(echo, new WebAssembly.Memory({ initial: 1 }))).toThrow('cannot be copied');
});

test('blobs and keys are copied, also for many readers', async () => {
  expect(await spawn(tasks.readBlob, new Blob(['é', 'a']))).toBe('éa');
  const key = createSecretKey(Buffer.from('secret'));
  const signed = await Promise.all(times(20, (i) => spawn(partial(tasks.sign, key), `${i}`)));
  expect(signed).toEqual(times(20, (i) => createHmac('sha256', key).update(`${i}`).digest('hex')));
  const { publicKey } = generateKeyPairSync('ed25519');
  const [copy, again] = roundTrip([publicKey, publicKey]);
  expect([copy.equals(publicKey), copy === again]).toEqual([true, true]);
  const cryptoKey = await webcrypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
  expect(roundTrip(cryptoKey).usages).toEqual(['encrypt']);
});

test('classes that look like plain objects keep what is inside them', () => {
  const [list, histogram] = [new BlockList(), createHistogram()];
  list.addAddress('127.0.0.2');
  histogram.record(5);
  const copy = roundTrip({ list, histogram, address: new SocketAddress({ port: 80 }) });
  expect([copy.list.check('127.0.0.2'), copy.histogram.max, copy.address.port]).toEqual([true, 5, 80]);
});

test('a web stream is moved', async () => {
  const readable = new Blob(['streamed']).stream();
  expect(await spawn(tasks.readStream, transfer(readable, [readable]))).toBe('streamed');
});

test('one in an error arrives with it', async () => {
  const error = await spawn(raise, Object.assign(new Error('with a body'), { body: new Blob(['body']) })).catch(
    (thrown) => thrown,
  );
  expect(await error.body.text()).toBe('body');
});

test('one that a lane has sent outlives that lane', async () => {
  const channel = new Channel(1);
  await expect(spawn(tasks.makeBlobAndDie, channel)).rejects.toThrow('process.exit');
  expect(await spawn(tasks.readBlob, channel.recv())).toBe('last words');
});
