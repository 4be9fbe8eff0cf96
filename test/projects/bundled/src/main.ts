import { importTask, isMain, spawn, task, wait } from 'green-arena';
import { Account, Money, withdraw } from './classes';
import { refuse, surface } from './shapes';

const [one, two] = [task(import.meta, () => 1), task(import.meta, () => 2)];
const beside = importTask(import.meta, './beside.mjs');

if (isMain()) {
  console.log(...wait([spawn(surface, 3), spawn(one), spawn(two), spawn(beside)]));
  const account = wait(spawn(withdraw, new Account(new Money(7)), new Money(2)));
  console.log(account instanceof Account && account.balance.cents);
  spawn(refuse).catch((error) => console.log(/shapes\.ts:\d+/.exec(error.stack)?.[0]));
}
