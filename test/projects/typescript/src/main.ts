import { Arena, Channel, importTask, spawn, wait } from 'green-arena';
import { Account, Money, withdraw } from './classes';
import type { sizeName } from './exported';
import { youngest } from './generic';
import { readCents } from './reader';
import { order, refuse } from './tasks';

// Only the entry file declares this, and a module that lanes load depends on it to pass the type check.
declare global {
  const favourite: number;
}

const receipt = wait(spawn(order, 3));
console.log(receipt.price, receipt.parameterType);
console.log(wait(spawn(importTask<typeof sizeName>(import.meta, './exported', 'sizeName'), 10)));
console.log(...youngest([{ age: 9 }, { age: 4 }]));

const [lane, channel] = [new Arena({ lanes: 1 }), new Channel<Money>(1)];
wait(channel.send(new Money(7)));
const cents = wait(lane.enqueue(readCents, channel));
const account = wait(lane.enqueue(withdraw, new Account(new Money(cents)), new Money(2)));
console.log(account instanceof Account && account.balance.cents);

spawn(refuse).catch((error) => console.log(/tasks\.\w+:\d+/.exec(error.stack)?.[0]));
