const fc = require('fast-check');
const { Arena, parallelFind, shutdown, wait } = require('green-arena');
const { describeSchedulers, sharedInts } = require('./support/schedulers');
const tasks = require('./tasks/sharing');

const searches = fc.record({
  begin: fc.nat(20),
  length: fc.oneof(fc.nat(10), fc.nat(2000)),
  grain: fc.option(fc.integer({ min: 1, max: 100 }), { nil: undefined }),
  plan: fc.dictionary(fc.oneof(fc.nat(30), fc.nat(2000)).map(String), fc.constantFrom('hit', 'hit', 'throw'), {
    maxKeys: 6,
  }),
});

function outcomeOf(run) {
  try {
    return run();
  } catch ({ message }) {
    return message;
  }
}

describeSchedulers(({ within }) => {
  test.each([
    ['synchronous', tasks.seek],
    ['async', tasks.seekAsync],
  ])('parallelFind with a %s body ends as a serial search does', (_, body) => {
    const check = ({ begin, length, grain, plan }) =>
      expect(
        outcomeOf(() =>
          wait(within(() => parallelFind({ begin, end: begin + length, grain }, body, plan, sharedInts()))),
        ),
      ).toBe(outcomeOf(() => tasks.seek.fn(begin, begin + length, plan, sharedInts())));
    fc.assert(fc.property(searches, check), { seed: 20270105, numRuns: 60 });
  });

  test('it looks at little beyond what it finds', async () => {
    const state = sharedInts();
    expect(await within(() => parallelFind(2 ** 50, tasks.seek, { 100_000: 'hit' }, state))).toBe(100_000);
    expect(state[0]).toBeLessThan(160_000);
  });
});

describe('a later part that is ahead', () => {
  afterAll(() => shutdown());

  test.each(['hit', 'throw', 'hang'])('does not count, and is stopped: %s', async (last) => {
    const body = tasks.seekSlowFirst.with({ arena: new Arena({ maxConcurrency: 2 }) });
    expect(await parallelFind({ begin: 0, end: 2, grain: 1 }, body, last, sharedInts())).toBe('first');
  });
});
