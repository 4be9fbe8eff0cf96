import { copyable, task } from 'green-arena';

export class Money {
  readonly #cents: number;
  constructor(cents: number) {
    this.#cents = cents;
  }
  get cents(): number {
    return this.#cents;
  }
}
copyable(import.meta, Money, { save: (money) => money.cents, load: (cents) => new Money(cents) });

export class Overdrawn extends Error {}
export class Account {
  static readonly empty = new Account(new Money(0));
  constructor(readonly balance: Money) {}
}
for (const type of [Account, Overdrawn]) copyable(import.meta, type);

export const withdraw = task(import.meta, (account: Account, amount: Money): Account | Overdrawn => {
  const left = account instanceof Account && amount instanceof Money ? account.balance.cents - amount.cents : NaN;
  return left < 0 ? new Overdrawn('too much') : new Account(new Money(left));
});
