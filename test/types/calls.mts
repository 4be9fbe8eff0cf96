// Compiled, and never run. Each right call stands beside wrong ones, and tsc fails if one of those compiles.
import { Arena, AsyncValue, Channel, Completer, TaskGroup, TaskLocal, copyable, partial, select } from 'green-arena';
import { parallelFor, parallelMap, parallelReduce, parallelSort, sleep, spawn, stream, task, wait } from 'green-arena';
import { SharedMap, SharedSet, parallelFind, parallelLines, shared } from 'green-arena';

type Same<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
/** Compiles only for a value of exactly that type, which `any` is not. */
declare function expectType<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

// @ts-expect-error The check itself has to fail on another type,
expectType<number>()('1');
// @ts-expect-error and on any.
expectType<number>()(JSON.parse('1'));

const repeat = task(import.meta, (text: string, times: number) => text.repeat(times));
const lengthOf = task(import.meta, (text: string) => Promise.resolve(text.length));

// Tasks
expectType<string>()(await spawn(repeat, 'a', 2));
expectType<string>()(repeat.fn('a', 2));
expectType<[string, number]>()(wait([spawn(repeat, 'a', spawn(lengthOf, 'a')), spawn(lengthOf, 'a')]));
// @ts-expect-error An argument of another type.
void spawn(repeat, 'a', '2');
// @ts-expect-error Too few arguments.
void spawn(repeat, 'a');
// @ts-expect-error A future of another type.
void spawn(lengthOf, spawn(lengthOf, 'a'));
// @ts-expect-error A function that is not a task.
void spawn(repeat.fn, 'a', 2);
// @ts-expect-error A promise cannot be waited for.
wait(Promise.resolve(1));
// @ts-expect-error No such option.
repeat.with({ timeOut: 1 });

expectType<string>()(await spawn(partial(repeat, 'a'), 2));
// @ts-expect-error Not the first argument's type.
partial(repeat, 2);

expectType<number>()(await new Arena().enqueue(lengthOf, 'a'));
// @ts-expect-error An argument of another type.
void new Arena().enqueue(lengthOf, 1);
// @ts-expect-error An argument of another type.
void new TaskGroup().run(lengthOf, 1);

// Channels and select
const [numbers, words] = [new Channel<number>(), new Channel<'yes' | 'no'>()];
void numbers.send(1);
// @ts-expect-error Not the channel's type.
void numbers.send('1');

const chosen = await select({ numbers, answer: { send: words, value: 'yes' }, late: sleep(1) });
expectType<'numbers' | 'answer' | 'late'>()(chosen.key);
if (chosen.key === 'numbers') expectType<number>()(chosen.value);
// @ts-expect-error Not the channel's type.
void select({ sent: { send: numbers, value: '1' } });
// @ts-expect-error The type of another case's channel.
void select({ one: { send: numbers, value: 1 }, other: { send: words, value: 1 } });
// @ts-expect-error Wider than the channel's type.
void select({ sent: { send: words, value: 'maybe' } });
// @ts-expect-error Nothing to send.
void select({ sent: { send: numbers } });

const letters = task(import.meta, function* (text: string) {
  yield* text;
});
for (const letter of stream(letters, 'ab')) expectType<string>()(letter);
// @ts-expect-error Its result is not iterable.
stream(lengthOf, 'ab');

// Holders of one value
// @ts-expect-error Not its type.
new Completer<number>().resolve('1');
// @ts-expect-error Not its type.
new AsyncValue<number>('1');
// @ts-expect-error Not its type.
new TaskLocal<number>('depth').run('1', () => 0);

// Loops
const sum = task(import.meta, (begin: number, end: number, xs: Float64Array) => xs[begin] + xs[end - 1]);
const add = task(import.meta, (a: number, b: number) => a + b);
expectType<number>()(await parallelReduce(8, sum, add, new Float64Array(8)));
expectType<number[]>()(await parallelMap(['a'], lengthOf));
// @ts-expect-error Another kind of array.
void parallelFor(8, sum, new Int32Array(8));
// @ts-expect-error It does not combine the body's results.
void parallelReduce(8, sum, repeat, new Float64Array(8));
// @ts-expect-error Items of another type.
void parallelMap([1], lengthOf);
// @ts-expect-error Not a typed array.
void parallelSort([2, 1]);

// Classes
class Money {
  constructor(readonly cents: number) {}
}
expectType<typeof Money>()(copyable(import.meta, Money));
copyable(import.meta, Money, { save: (money) => money.cents, load: (cents) => new Money(cents) });
// @ts-expect-error load() takes what save() gives.
copyable(import.meta, Money, { save: (money) => money.cents, load: (text: string) => new Money(text.length) });
// @ts-expect-error load() gives an instance.
copyable(import.meta, Money, { save: (money) => money.cents, load: (cents) => cents });
// @ts-expect-error One without the other.
copyable(import.meta, Money, { save: (money: Money) => money.cents });
// @ts-expect-error An instance is not a class.
copyable(import.meta, new Money(1));

// Sharing
const counts = shared(import.meta, () => new SharedMap<string, number>());
expectType<number | undefined>()(counts.get('a'));
expectType<number>()(counts.add('a', 1));
// @ts-expect-error Only numbers can be added to.
new SharedMap<string, string>().add('a', 1);
// @ts-expect-error An object is no key.
new SharedSet<object>();

const countLines = task(import.meta, (lines: string[], weight: number) => lines.length * weight);
const plus = task(import.meta, (a: number, b: number) => a + b);
expectType<number>()(await parallelLines('log', countLines.with({ arena: new Arena() }), plus, 2));
// @ts-expect-error The body needs its weight.
void parallelLines('log', countLines, plus);
// @ts-expect-error Not an arena.
countLines.with({ arena: 4 });

const firstEven = task(import.meta, (begin: number, end: number) => [begin, end].find((n) => n % 2 === 0));
expectType<number | undefined>()(await parallelFind(9, firstEven));
