import { task } from 'green-arena';
import { twice } from './tasks';

export const fourTimes = task(module, (n) => twice.fn(twice.fn(n)));
