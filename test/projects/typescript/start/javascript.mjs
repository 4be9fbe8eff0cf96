import { isMain, spawn, task } from 'green-arena';
import { Order, Size } from '../src/model';

const price = task(import.meta, (count) => new Order(Size.Large).price(count));

if (isMain()) console.log(await spawn(price, 3));
