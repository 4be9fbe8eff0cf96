import { task, wait, type Channel } from 'green-arena';
import type { Money } from './classes';

/** Its lane has to load the class while it is blocked. */
export const readCents = task(import.meta, (channel: Channel<Money>): number => wait(channel.recv()).cents);
