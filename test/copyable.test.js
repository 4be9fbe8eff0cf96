const { EventEmitter } = require('node:events');
const { parse } = require('acorn');
const {
  Arena,
  AsyncValue,
  Channel,
  Completer,
  copyable,
  parallelMap,
  partial,
  select,
  shutdown,
  spawn,
  wait,
} = require('green-arena');
const { printed, runNode, runProject } = require('./support/programs');
const { times } = require('./support/schedulers');
const { echo } = require('./tasks/basic');
const { Box, Broken, HttpError, Index, Money, Pixels, Point, SealedError, Stack } = require('./tasks/classes');
const tasks = require('./tasks/instances');
const { raise } = require('./tasks/values');

afterAll(() => shutdown());

const roundTrip = (value) => wait(spawn(echo, value));
const refusal = (pattern) =>
  expect.objectContaining({ code: 'ERR_NOT_COPYABLE', message: expect.stringMatching(pattern) });

describe('a copyable class', () => {
  test('arrives as that class anywhere in a value, with repeated references kept', () => {
    const [point, money] = [new Point(3, 4), new Money(5)];
    point.self = point;
    const copy = roundTrip({
      point,
      list: [money, point],
      map: new Map([
        [money, point],
        ['last', money],
      ]),
      set: new Set([money, 0]),
    });
    const [cash] = copy.list;
    expect([copy.point instanceof Point, copy.point.length, cash instanceof Money, cash.cents]).toEqual([
      true,
      5,
      true,
      5,
    ]);
    const names = new Map([
      [copy.point, 'point'],
      [cash, 'money'],
    ]);
    const all = [copy.point.self, ...copy.list, ...[...copy.map].flat(), ...copy.set];
    expect(all.map((value) => names.get(value) ?? value).join()).toBe(
      'point,money,point,money,point,last,money,money,0',
    );
  });

  test('keeps its fields that are not enumerable, and what its built-in ancestor holds', () => {
    const point = Object.defineProperty(new Point(1, 2), 'hidden', { value: new Money(7) });
    const sent = [point, new Index([[1, new Point(0, 0)]]), Stack.of(1, 2), Pixels.of(3, 4)];
    const copy = roundTrip(sent);
    expect(copy).toStrictEqual(sent);
    expect([copy[0].hidden.cents, copy[1].label, copy[3].width]).toEqual([7, 'index', 2]);
  });

  test('gives load() finished values, however deep and in whatever order they were met', () => {
    const shared = [new Money(1), new Point(3, 4)];
    const chain = times(20_000, () => 0).reduce((inner) => new Box([inner]), new Box(shared));
    const copy = roundTrip({ shared, chain });
    let box = copy.chain;
    for (let i = 0; i < 20_000; i++) [box] = box.items;
    expect([box.items[0].cents, box.items[1].length, box.items[0] === copy.shared[0]]).toEqual([1, 5, true]);
  });

  test('with save() is refused if that leads back to the instance', async () => {
    const owner = {};
    owner.box = new Box([owner]);
    await expect(spawn(echo, owner)).rejects.toEqual(refusal(/instance of Box refers to that instance/));
    const ring = { money: new Money(1) };
    ring.self = ring;
    expect(roundTrip(new Box([ring])).items[0].self.money.cents).toBe(1);
  });

  test('of errors is caught as that class, also as a cause and from a map', async () => {
    const thrown = new HttpError('missing', { cause: new SealedError(new Money(3)) });
    const caught = await spawn(raise, thrown).catch((error) => error);
    expect([caught instanceof HttpError, caught.message, caught.status]).toEqual([true, 'missing', 404]);
    expect(caught.stack).toContain(thrown.stack);
    expect([caught.cause.secret.cents, caught.cause.stack]).toEqual([3, thrown.cause.stack]);
    await expect(parallelMap([thrown], raise)).rejects.toBeInstanceOf(HttpError);
    const sealed = await parallelMap([new SealedError(1)], raise).catch((error) => error);
    expect([sealed instanceof SealedError, sealed.secret, sealed.itemIndex]).toEqual([true, 1, 0]);
  });

  test('of errors with save() keeps a long chain of causes', () => {
    const link = (cause, secret) => Object.assign(new SealedError(secret), { cause });
    let error = roundTrip(times(3000, (i) => i).reduce(link, undefined));
    while (error.cause) error = error.cause;
    expect([error instanceof SealedError, error.secret]).toEqual([true, 0]);
  });

  test('whose load() throws fails only the future that receives it', async () => {
    const completer = new Completer();
    completer.resolve(new Broken());
    const futures = [
      completer.future,
      spawn(echo, new Broken()),
      spawn(echo, partial(echo, 1)),
      spawn(partial(echo, new Broken())),
    ];
    const settled = await Promise.allSettled([...futures, spawn(echo, new Money(1))]);
    expect(settled.map(({ reason }) => reason?.message)).toEqual([
      'cannot load',
      'cannot load',
      undefined,
      'cannot load',
      undefined,
    ]);
  });

  test('may wait in load(), while other results are being delivered', async () => {
    const futures = times(200, (i) => spawn(echo, i % 2 ? i : new tasks.Sum(i)));
    expect((await Promise.all(futures)).map((copy) => copy.value ?? copy)).toEqual(
      times(200, (i) => (i % 2 ? i : i + 2)),
    );
  });

  test('reaches the main thread through channels, select and the results of a map', async () => {
    const channel = new Channel(2);
    for (const cents of [1, 2]) channel.send(new Money(cents));
    const chosen = await select({ made: spawn(tasks.makeMoney, 3) });
    const all = [
      await channel.recv(),
      (await select({ channel })).value,
      chosen.value,
      ...(await parallelMap([4, 5], tasks.makeMoney)),
    ];
    expect(all.map(({ cents }) => cents)).toEqual([1, 2, 3, 4, 5]);
  });
});

describe.each([
  ['Money 5', () => new Money(5)],
  ['Point 5', () => new Point(3, 4)],
])('a lane that has not loaded the class of %s loads it', (expected, make) => {
  const resolved = (value) => {
    const completer = new Completer();
    completer.resolve(value);
    return completer.future;
  };
  const closedWith = (value) => {
    const channel = new Channel(1);
    channel.send(value);
    channel.close();
    return channel;
  };

  test.each([
    ['an argument', (value) => spawn(tasks.describe, value)],
    ['an argument of an async task', (value) => spawn(tasks.describeLater, value)],
    ["a child's argument", (value) => spawn(tasks.viaChild, value)],
    ['partial', (value) => spawn(partial(tasks.describe, value))],
    ['a dependency', (value) => spawn(tasks.describe, resolved(value))],
    ['a turn', (value) => spawn(tasks.describeTurn, new AsyncValue(value).read())],
    ['a TaskLocal', (value) => tasks.price.run(value, () => spawn(tasks.describeLocal))],
    ['a channel', (value) => spawn(tasks.describeAll, closedWith(value))],
    ['an item of a map', (value) => parallelMap([value], tasks.describe)],
  ])('for %s', async (_, start) => {
    for (const hasRunBefore of [false, true]) {
      const arena = new Arena({ lanes: 1 });
      const run = async (value) => String(await arena.execute(() => start(value)));
      if (hasRunBefore) expect(await run([])).toBe('Array 0');
      expect([await run(make()), await run(make())]).toEqual([expected, expected]);
      await arena.close();
    }
  });
});

describe('an ES module', () => {
  const files = (before) => ({
    'money.mjs': `import { copyable } from 'green-arena';
      ${before}
      export class Money { cents = 5; }
      copyable(import.meta, Money);`,
    'tasks.mjs': `import { task } from 'green-arena';
      export const name = task(import.meta, (value) => value.constructor.name);
      export const make = task(import.meta, async () => new (await import('./money.mjs')).Money());`,
  });

  test('is imported for an argument, even with a top-level await', async () => {
    const main = `import { spawn } from 'green-arena';
      import { Money } from './money.mjs';
      import { name } from './tasks.mjs';
      console.log(await spawn(name, {}), await spawn(name, new Money()));`;
    expect(await runProject({ ...files('await null;'), 'main.mjs': main }, ['main.mjs'])).toEqual(
      printed('Object Money\n'),
    );
  });

  test('is required for a result, or the error says to import it', async () => {
    const main = `import { spawn } from 'green-arena';
      import { make } from './tasks.mjs';
      console.log(await spawn(make).then((value) => value.constructor.name, (error) => error.code));`;
    const run = async (before) => (await runProject({ ...files(before), 'main.mjs': main }, ['main.mjs'])).stdout;
    const canRequire = (await runNode(['-p', 'process.features.require_module'])).stdout === 'true\n';
    expect(await run('')).toBe(canRequire ? 'Money\n' : 'ERR_CLASS_NOT_LOADED\n');
    expect(await run('await null;')).toBe('ERR_CLASS_NOT_LOADED\n');
  });
});

describe('any other instance', () => {
  const secret = Symbol('secret');
  const states = new WeakMap();
  class Private {
    #value = 1;
    visible = this.#value;
  }
  class Heir extends Private {}
  class Keyed {
    [secret] = 1;
    visible = 1;
  }
  class Computed {
    visible = 1;
    get derived() {
      return 1;
    }
  }
  class Serialised {
    visible = 1;
    toJSON() {}
  }
  class Opaque {
    method() {}
  }
  class Compiled {
    visible = 1;
    constructor() {
      states.set(this, 1);
    }
  }
  class Labelled extends Set {
    label = 1;
  }

  test.each([Private, Heir, Keyed, Computed, Serialised, Opaque, Compiled, Labelled, EventEmitter])(
    'is refused, with its class, its place and the line to add, if state would be lost: %p',
    (Class) => {
      const pattern = `^arguments\\[0\\]\\.order\\[1\\] of .* instance of ${Class.name},.*\n  copyable\\(import.meta, ${Class.name}\\b`;
      expect(() => spawn(echo, { order: [0, new Class()] })).toThrow(refusal(pattern));
    },
  );

  test('is judged by itself, whatever others of its class were like', () => {
    class Node {
      type = 'Node';
    }
    const marked = Object.assign(new Node(), { [secret]: 1 });
    expect(() => spawn(echo, [...times(500, () => new Node()), marked])).toThrow(refusal(/\[500\].*under symbols/));
    expect(roundTrip(new Node())).toStrictEqual({ type: 'Node' });
  });

  test('arrives as plain data if only methods are lost', () => {
    class Colour {
      static #count = 0;
      /** As in Colour#method, this.#comment is no field. */
      text = '#fff' + '#000' + `#${`#${{ a: 1 }.a}`} {`;
      matches = /[/#]#a{/.test('');
      half = 1 / 2; // #b /
      #format() {
        return Colour.#count;
      }
      toString() {
        return this.#format();
      }
    }
    class Bag extends Set {
      first() {}
    }
    expect(roundTrip([new Colour(), new Bag([1])])).toStrictEqual([{ ...new Colour() }, new Set([1])]);
    const tree = parse('const a = /b/u.test(`c${1n}`)', { ecmaVersion: 'latest', locations: true });
    expect(roundTrip(tree)).toEqual(structuredClone(tree));
  });
});

test('copyable() refuses what could not work', async () => {
  class Tricky {
    template = `${{ a: '}' }.a}`;
    pattern = /['{]/;
    #late;
    read() {
      return this.#late;
    }
  }
  expect(() => copyable(module, Tricky)).toThrow(refusal(/^Tricky has private members.*\n.*save:/));
  expect(() => copyable(module, () => {})).toThrow('must be a class');
  expect(() => copyable(Point)).toThrow('first argument of copyable()');
  expect(() => copyable(module, Tricky, { save() {} })).toThrow('option load');
  const Local = copyable(module, class Local {});
  expect(() => spawn(echo, new Local())).toThrow(/^Class "Local" is declared in a test file/);
});
