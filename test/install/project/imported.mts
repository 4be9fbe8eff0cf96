import { isMainThread } from 'node:worker_threads';
import { isMain, task } from 'green-arena';
import { report } from './report.js';

const greet = task(import.meta, (name: string): string => `${name} from ${isMainThread ? 'the owner' : 'a lane'}`);

if (isMain()) void report(greet);
