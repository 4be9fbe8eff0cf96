import { spawn, task } from 'green-arena';
import { Order, Size, parameterType } from './model';

interface Receipt {
  price: number;
  parameterType: string;
}

const price = task(import.meta, (count: number): number => new Order(Size.Large).price(count));

export const order = task(import.meta, async (count: number): Promise<Receipt> => {
  const size: typeof favourite = Size.Small;
  return { price: size * (await spawn(price.with({ dedicated: true }), count)), parameterType: parameterType() };
});

export const refuse = task(import.meta, (): never => {
  throw new RangeError('refused');
});
