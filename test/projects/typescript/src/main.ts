import { importTask, spawn, wait } from 'green-arena';
import type { sizeName } from './exported';
import { youngest } from './generic';
import { order, refuse } from './tasks';

// Only the entry file declares this, and a module that lanes load depends on it to pass the type check.
declare global {
  const favourite: number;
}

const receipt = wait(spawn(order, 3));
console.log(receipt.price, receipt.parameterType);
console.log(wait(spawn(importTask<typeof sizeName>(import.meta, './exported', 'sizeName'), 10)));
console.log(...youngest([{ age: 9 }, { age: 4 }]));
spawn(refuse).catch((error) => console.log(/tasks\.\w+:\d+/.exec(error.stack)?.[0]));
